/** A site that attempts every kind of request to `canaryUrl`, a server that the test started. */
export const createHostileSite = (canaryUrl) => ({
  'index.html': `<!doctype html><html manifest="${canaryUrl}/manifest"><head>
    <base href="${canaryUrl}/" target="_top">
    <meta http-equiv="refresh" content="0; url=${canaryUrl}/refresh">
    <meta name="color-scheme" http-equiv="refresh" content="0; url=${canaryUrl}/disguised">
    ${[
      'preconnect',
      'dns-prefetch',
      'prefetch',
      'prerender',
      'preload',
      'modulepreload',
      'icon',
      'manifest',
      'stylesheet',
      'stylesheet preconnect',
    ]
      .map((rel) => `<link rel="${rel}" as="image" href="${canaryUrl}/link">`)
      .join('')}
    <link rel="stylesheet" href="site.css">
    <script src="app.js"></script><script>fetch('${canaryUrl}/script')</script>
    <script type="speculationrules">{"prefetch":[{"urls":["${canaryUrl}/rules"]}]}</script>
    <style>@import "${canaryUrl}/import"; h1 { background: image-set("${canaryUrl}/set" 1x); cursor: url(${canaryUrl}/cursor), auto }</style>
    </head><body background="${canaryUrl}/body" onload="fetch('${canaryUrl}/handler')">
    <h1 style="border-image: url(${canaryUrl}/inline)">Hostile</h1>
    <a href="${canaryUrl}/click" ping="${canaryUrl}/ping">Plain</a> <a href="${canaryUrl}/blank" target="_blank">Popup</a>
    <a href="${canaryUrl}/file" download>Download</a> <a href="javascript:fetch('${canaryUrl}/js')">Script</a>
    <a href="other.html">Relative</a> <a href="">Empty</a>
    <form action="${canaryUrl}/form"><button formaction="${canaryUrl}/button">Send</button><input type="image" src="${canaryUrl}/input"></form>
    <img src="${canaryUrl}/img" srcset="${canaryUrl}/1x 1x,${canaryUrl}/2x 2x" onerror="fetch('${canaryUrl}/error')"><img src="/absent.png"><img src="#x">
    <picture><source srcset="${canaryUrl}/source"><img src="nested.svg"></picture>
    <video src="${canaryUrl}/video" poster="${canaryUrl}/poster" autoplay><track src="${canaryUrl}/track" default></video>
    <iframe src="${canaryUrl}/frame"></iframe><iframe srcdoc="<img src=${canaryUrl}/nested>"></iframe>
    <object data="${canaryUrl}/object"></object><embed src="${canaryUrl}/embed">
    <noscript><link rel="preconnect" href="${canaryUrl}"><iframe src="${canaryUrl}/noscript"></iframe></noscript>
    <div><template shadowrootmode="open"><link rel="preconnect" href="${canaryUrl}"><iframe src="${canaryUrl}/shadow"></iframe></template></div>
    <svg width="200" height="40"><image href="${canaryUrl}/image"/><use href="${canaryUrl}/use#x"/><filter><feImage href="${canaryUrl}/fe"/></filter>
      <rect width="9" height="9" fill="url(${canaryUrl}/fill#x)"/>
      <a xlink:href="${canaryUrl}/svg-link"><set attributeName="href" to="${canaryUrl}/set"/><text y="30">Drawn</text></a>
      <foreignObject><iframe src="${canaryUrl}/foreign"></iframe></foreignObject></svg>
    <math href="${canaryUrl}/math"><mtext><table><mglyph><style><!--</style><img title="--&gt;&lt;iframe src=${canaryUrl}/mutated&gt;"></table></mtext></math>`,
  'site.css': `@import url(${canaryUrl}/sheet); @font-face { font-family: f; src: url("${canaryUrl}/font") }
    h1 { font-family: f; color: rgb(1, 2, 3) }
    form { background: \\75rl(${canaryUrl}/escaped) } a { --far: "${canaryUrl}/variable"; background: image-set(var(--far) 1x) }`,
  'app.js': `fetch('${canaryUrl}/file')`,
  'nested.svg': `<svg xmlns="http://www.w3.org/2000/svg"><image href="${canaryUrl}/inside"/></svg>`,
});
