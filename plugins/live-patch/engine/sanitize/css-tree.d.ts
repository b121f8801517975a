// These entry points leave out css-tree's lexer, which is most of its size, but its types do not list them.
declare module 'css-tree/parser' {
  export { parse as default } from 'css-tree';
}
declare module 'css-tree/generator' {
  export { generate as default } from 'css-tree';
}
