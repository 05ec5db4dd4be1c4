"""`jobcache doctor`. Each check yields findings, and changes nothing that lasts."""
