import { build } from 'vite';

/** Bundles `tests/hosts/NAME.js` with its packages. Returns a function that serves it to a page as `NAME.bundle.js`. */
export async function bundleHost(name) {
  const { output } = await build({
    configFile: false,
    logLevel: 'silent',
    build: {
      write: false,
      rolldownOptions: { input: `tests/hosts/${name}.js`, output: { codeSplitting: false } },
    },
  });
  return (page) =>
    page.route(`**/${name}.bundle.js`, (route) =>
      route.fulfill({ contentType: 'text/javascript', body: output[0].code }),
    );
}
