// The source imports without extensions, as a bundler allows and Node does not.
import { registerHooks } from "node:module";

const src = new URL("../../src/", import.meta.url).href;

registerHooks({
  resolve: (specifier, context, next) =>
    next(
      context.parentURL?.startsWith(src) && /^\.(?!.*\.json$)/.test(specifier) ? `${specifier}.ts` : specifier,
      context,
    ),
});
