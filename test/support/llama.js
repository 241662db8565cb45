// A real llama-server, with a model of random weights in which a token is a byte.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { closedPort } from './channel-servers.js';
import { makeHome } from './home.js';

const { LLAMA_SERVER = '', LLAMA_TEMPLATES = '' } = process.env;
const REMEDY =
  "Set LLAMA_SERVER to llama-server, and LLAMA_TEMPLATES to llama.cpp's models/templates, as .ci/run does.";

/** For `describe.skipIf`. Under CI it throws instead. */
export function lacksLlama() {
  if (existsSync(LLAMA_SERVER) && existsSync(LLAMA_TEMPLATES)) return false;
  if (process.env.CI) throw new Error(REMEDY);
  console.warn(`Skipped the tests with a real model server. ${REMEDY}`);
  return true;
}

const bytes = (Kind, values) => Buffer.from(Kind.from(values).buffer);
const u32 = (value) => bytes(Uint32Array, [value]);
const u64 = (value) => bytes(BigUint64Array, [BigInt(value)]);
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
/** A GGUF value is the number of its type, and then itself. */
const VALUE = {
  int: (value) => [u32(4), u32(value)],
  float: (value) => [u32(6), bytes(Float32Array, [value])],
  text: (value) => [u32(8), string(value)],
  ints: (values) => [u32(9), u32(5), u64(values.length), bytes(Int32Array, values)],
  texts: (values) => [u32(9), u32(8), u64(values.length), ...values.map(string)],
};

function tinyModel() {
  const hex = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
  const keys = Object.entries({
    'general.architecture': VALUE.text('llama'),
    'llama.context_length': VALUE.int(32_768),
    'llama.embedding_length': VALUE.int(64),
    'llama.block_count': VALUE.int(1),
    'llama.feed_forward_length': VALUE.int(128),
    'llama.attention.head_count': VALUE.int(2),
    'llama.attention.layer_norm_rms_epsilon': VALUE.float(1e-5),
    'tokenizer.ggml.model': VALUE.text('llama'),
    'tokenizer.ggml.tokens': VALUE.texts(['<unk>', '<s>', '</s>', ...hex]),
    'tokenizer.ggml.token_type': VALUE.ints([2, 3, 3, ...hex.map(() => 6)]),
  });
  let seed = 1;
  const noise = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return (seed / 2_147_483_647 - 0.5) * 0.04;
  };
  // It can say only a to z, since the server answers 500 to its own bad UTF-8.
  const letters = (index) => (/[a-z]/.test(String.fromCharCode(Math.floor(index / 64) - 3)) ? noise() : 0);
  const tensors = [
    ['token_embd', [64, 259], noise],
    ['output', [64, 259], letters],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [name, [64], () => 1]),
    ...['q', 'k', 'v', 'output'].map((name) => [`blk.0.attn_${name}`, [64, 64], noise]),
    ...['gate', 'up'].map((name) => [`blk.0.ffn_${name}`, [64, 128], noise]),
    ['blk.0.ffn_down', [128, 64], noise],
  ];
  const data = [];
  const infos = tensors.flatMap(([name, shape, weight]) => {
    const offset = data.reduce((sum, { length }) => sum + length, 0);
    data.push(
      bytes(
        Float32Array,
        Array.from({ length: shape[0] * (shape[1] ?? 1) }, (_, index) => weight(index)),
      ),
    );
    return [string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset)];
  });
  const fields = keys.flatMap(([key, value]) => [string(key), ...value]);
  const head = Buffer.concat([Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(keys.length), ...fields, ...infos]);
  return Buffer.concat([head, Buffer.alloc(-head.length & 31), ...data]);
}

/** Returns its base address. `template` is `chatml` or a file's name. */
export async function startLlama(template, contextTokens) {
  const model = makeHome({ 'tiny.gguf': tinyModel() }).path('tiny.gguf');
  const port = await closedPort();
  const chat =
    template === 'chatml'
      ? ['--chat-template', template]
      : ['--chat-template-file', join(LLAMA_TEMPLATES, `${template}.jinja`)];
  const args = [
    '-m',
    model,
    '--host',
    '127.0.0.1',
    '--port',
    port,
    '-c',
    contextTokens,
    '-np',
    1,
    '-t',
    1,
    '--temp',
    0,
  ];
  const server = spawn(LLAMA_SERVER, [...args, '--jinja', ...chat].map(String), {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  let said = '';
  server.stderr.on('data', (chunk) => {
    said += chunk;
  });
  const url = `http://127.0.0.1:${port}`;
  await expect
    .poll(() =>
      fetch(`${url}/health`).then(
        ({ status }) => status,
        () => said,
      ),
    )
    .toBe(200);
  return `${url}/v1`;
}
