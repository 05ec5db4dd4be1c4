"""Link the ads of one role across URLs, sources and languages. See docs/operating.md."""
