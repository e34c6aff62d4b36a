// An OpenID Connect provider for a browser test. Any password signs in, and an account's groups are the words after its name.
import Provider from "oidc-provider";

const { ISSUER = "", REDIRECT = "" } = process.env;

const provider = new Provider(ISSUER, {
  clients: [{ client_id: "sluice", client_secret: "hush", redirect_uris: [REDIRECT] }],
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: ["preferred_username", "groups"], email: ["email", "email_verified"] },
  findAccount: (_: unknown, login: string) => {
    const [name, ...groups] = login.split(" ");
    return {
      accountId: login,
      claims: () => ({
        sub: login,
        preferred_username: name,
        groups,
        email: `${name}@staff.example`,
        email_verified: true,
      }),
    };
  },
});

// Its own pages name a font on the web, and a test asks for nothing outside this machine.
provider.use(async (context: { body: unknown }, next: () => Promise<void>) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/g, "");
});

provider.listen(Number(new URL(ISSUER).port), "127.0.0.1", () => console.log("ready"));
