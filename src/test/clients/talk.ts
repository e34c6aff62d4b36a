// Talks to a published flow with other people's clients, and prints what each of them made of it. ClientsTest runs this.
import { HttpAgent } from "@ag-ui/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Validator } from "@seriousme/openapi-schema-validator";
import OpenAI from "openai";

const { SERVER: server, KEY: key, FLOW: flow = "" } = process.env;
const headers = { Authorization: `Bearer ${key}` };

async function openai() {
  const client = new OpenAI({ baseURL: `${server}/v1`, apiKey: key });
  const ask = (content: string) => ({ model: flow, messages: [{ role: "user" as const, content }] });
  const refusal = (error: InstanceType<typeof OpenAI.APIError>) => `${error.constructor.name} ${error.code}`;
  const whole = await client.chat.completions.create(ask("Hi"));
  const streamed = await client.chat.completions
    .stream({ ...ask("Hi"), stream_options: { include_usage: true } })
    .finalChatCompletion();
  return {
    listed: (await client.models.list()).data.some(({ id }) => id === flow),
    answers: [whole, streamed].map(({ choices, usage }) => [
      choices[0]?.message.content,
      choices[0]?.finish_reason,
      usage?.total_tokens,
    ]),
    unknown: await client.chat.completions.create({ ...ask("Hi"), model: "nobody" }).catch(refusal),
    failed: await client.chat.completions.create(ask("Fail")).catch(refusal),
    failedInStream: await client.chat.completions.stream(ask("Fail")).finalChatCompletion().catch(refusal),
  };
}

async function mcp() {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${server}/mcp/${flow}`), { requestInit: { headers } }),
  );
  const { tools } = await client.listTools();
  const right = await client.callTool({ name: "double", arguments: { n: 21 } });
  const wrong = await client.callTool({ name: "double", arguments: { n: "many" } });
  await client.close();
  return {
    tools: tools.map(({ name, inputSchema }) => [name, inputSchema.required]),
    result: right.structuredContent,
    wrong: wrong.isError,
  };
}

async function agUi() {
  const agent = new HttpAgent({ url: `${server}/agui/${flow}`, headers });
  const steps: string[] = [];
  for (const content of ["Hi", "And then?"]) {
    agent.addMessage({ id: content, role: "user", content });
    await agent.runAgent({}, { onStepFinishedEvent: ({ event }) => void steps.push(event.stepName) });
  }
  return { messages: agent.messages.map(({ role, content }) => `${role}: ${content}`), steps };
}

async function mistakesIn(path: string) {
  const document = await (await fetch(`${server}/api/v1/${path}`, { headers })).json();
  return (await new Validator().validate(document)).errors ?? [];
}

const openApi = [await mistakesIn("openapi.json"), await mistakesIn(`flows/${flow}/openapi.json`)];
console.log(JSON.stringify({ openai: await openai(), mcp: await mcp(), agUi: await agUi(), openApi }));
