/** The widget's build gives a style sheet as its text. */
declare module "*.css" {
  const text: string;
  export default text;
}

declare module "swagger-ui-dist/swagger-ui-es-bundle.js" {
  export default function explore(options: Record<string, unknown>): unknown;
}

declare module "core-js-pure/stable/url" {
  export default URL;
}

declare module "core-js-pure/stable/url-search-params" {
  export default URLSearchParams;
}
