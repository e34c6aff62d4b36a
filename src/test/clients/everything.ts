// Serves MCP's reference server over streamable HTTP, on loopback alone, and prints its port.
import { randomUUID } from "node:crypto";
import { createServer as createHttpServer } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";

const sessions = new Map<string, StreamableHTTPServerTransport>();

async function begin() {
  const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
  });
  await createServer().server.connect(transport);
  return transport;
}

const http = createHttpServer(async (request, response) => {
  const transport = sessions.get(String(request.headers["mcp-session-id"])) ?? (await begin());
  await transport.handleRequest(request, response);
});
http.listen(0, "127.0.0.1", () => console.log((http.address() as { port: number }).port));
