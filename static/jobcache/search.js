// The address follows the form, so that a search can be reloaded, kept and sent on.
document.getElementById("search").addEventListener("htmx:afterRequest", ({ detail, currentTarget }) => {
  if (detail.elt !== currentTarget || !detail.successful) return;
  const filled = [...new FormData(currentTarget)].filter(([, value]) => value);
  history.replaceState(null, "", filled.length ? `?${new URLSearchParams(filled)}` : location.pathname);
});
