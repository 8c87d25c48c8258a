// What two developers do with npm on a registry. Usage: LACKMUS_SECRET_PASSWORD=… node traffic.js URL

import { createHash } from "node:crypto";

const [origin] = process.argv.slice(2);
const password = process.env.LACKMUS_SECRET_PASSWORD;

async function call(token, method, path, body) {
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(body && { "content-type": "application/json" }),
  };
  const response = await fetch(origin + path, { method, headers, body: JSON.stringify(body) });
  return response.json().catch(() => undefined);
}

async function addUser(name) {
  const user = { name, password, email: `${name}@example.com` };
  return (await call(undefined, "PUT", `/-/user/org.couchdb.user:${name}`, user)).token;
}

function publish(token, name, version) {
  const [bytes, file] = [Buffer.from(`${name} ${version}`), `${name}-${version}.tgz`];
  const dist = {
    shasum: createHash("sha1").update(bytes).digest("hex"),
    tarball: `${origin}/${name}/-/${file}`,
  };
  return call(token, "PUT", `/${name.replace("/", "%2f")}`, {
    name,
    "dist-tags": { latest: version },
    versions: { [version]: { name, version, description: `About ${name}`, license: "MIT", dist } },
    _attachments: { [file]: { data: bytes.toString("base64"), length: bytes.length } },
  });
}

await call(undefined, "GET", "/-/ping");
const [ada, bob] = [await addUser("ada"), await addUser("bob")];
await call(ada, "GET", "/-/whoami");
await call(bob, "GET", "/-/npm/v1/user");

await publish(ada, "widget", "1.0.0");
await publish(ada, "widget", "1.1.0");
await publish(bob, "gadget", "2.0.0");
await publish(bob, "@acme/tools", "0.1.0");
await publish(ada, "widget", "1.1.0");
await publish(undefined, "gadget", "2.0.1");

await call(undefined, "GET", "/widget");
await call(undefined, "GET", "/gadget/2.0.0");
await call(undefined, "GET", "/widget/-/widget-1.0.0.tgz");
await call(ada, "GET", "/@acme%2ftools");
await call(undefined, "GET", "/@acme%2ftools");
await call(undefined, "GET", "/missing");

await call(ada, "PUT", "/-/package/widget/dist-tags/stable", "1.0.0");
await call(undefined, "GET", "/-/package/widget/dist-tags");
await call(ada, "DELETE", "/-/package/widget/dist-tags/stable");
await call(undefined, "GET", "/-/package/widget/dist-tags");
await call(ada, "GET", "/-/v1/search?text=widget&size=20");

const { key } = await call(ada, "POST", "/-/npm/v1/tokens", {
  password,
  readonly: false,
  cidr_whitelist: [],
});
await call(ada, "GET", "/-/npm/v1/tokens");
await call(ada, "DELETE", `/-/npm/v1/tokens/token/${key}`);
await call(ada, "GET", "/-/npm/v1/tokens");

await call(bob, "PUT", "/widget", { _id: "widget", users: { bob: true } });
await call(bob, "GET", "/-/_view/starredByUser?key=%22bob%22");

const { _rev } = await call(bob, "GET", "/gadget?write=true");
await call(bob, "DELETE", `/gadget/-rev/${_rev}`);
await call(undefined, "GET", "/gadget");
