// A classic script, because modules run after the first paint. System Settings applies the theme once it has
// started.
try {
  document.documentElement.setAttribute(
    'data-theme',
    String(JSON.parse(localStorage.getItem('webgpu-os:theme') ?? '')),
  );
} catch {
  // Fall back to the system theme.
}
