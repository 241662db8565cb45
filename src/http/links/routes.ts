// Answer links and event URLs: the secret is in the address. Their replies tell nothing of the task.
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Refusal } from '../../base/errors.ts';
import type { Actor } from '../../base/roles.ts';
import { fingerprint } from '../../checkpoint/json.ts';
import type { OpenBlock } from '../../checkpoint/ledger/schema.ts';
import { isRestricted } from '../../checkpoint/ledger/votes.ts';
import { jsonSchema } from '../../checkpoint/records.ts';
import { ACTIONS } from '../../steps/views/action-table.ts';
import { type Access, bearerOf } from '../access.ts';
import { BODY_LIMIT, parseBody } from '../body.ts';
import { type Route, route } from '../route.ts';
import { type Tasks, typeOf } from '../tasks.ts';
import { rotatedSchema } from '../types.ts';
import { checked } from '../validation.ts';
import { answerIn } from './form.ts';
import { LINK_KINDS, type LinkKeys } from './keys.ts';
import { messagePage, PAGE_POLICY, questionPage } from './page.ts';
import { WORDS, type Words } from './words.ts';

const linkParams = z.object({ id: z.string(), block: z.string(), digest: z.string(), key: z.string() });
type Link = z.infer<typeof linkParams>;

const answerBody = ACTIONS.answer.body.pick({ value: true, note: true, by: true });
const rotateBody = z.strictObject({
  kinds: z.array(z.enum(LINK_KINDS)).min(1).optional().describe('By default both'),
  resend: z.boolean().optional().describe('Send the notice of each open question again, with its new link'),
});
const taken = { description: 'It is recorded', json: z.object({ ok: z.literal(true) }) };
const posted = { method: 'POST', needs: 'own-secret', raw: true, bodyLimit: BODY_LIMIT } as const;

const unknown = (): Refusal =>
  new Refusal(404, 'This link does not work', 'Check that it is whole, or ask for a new one.');
const outdated = (): Refusal =>
  new Refusal(
    410,
    'This link has been used, or is outdated',
    'Nothing was changed. Ask for a new one if it is needed.',
  );
const isGone = (error: unknown): error is Refusal => error instanceof Refusal && [404, 410].includes(error.status);

/** The task's own refusal would name its steps and its state. */
function plainly(error: unknown): never {
  throw error instanceof Refusal && [404, 409].includes(error.status) ? outdated() : error;
}

const bytesOf = (body: unknown): Buffer => (Buffer.isBuffer(body) ? body : Buffer.alloc(0));

/** `curl -d` calls JSON a form too. */
function formIn(body: unknown, mediaType = ''): URLSearchParams | undefined {
  const text = /^application\/x-www-form-urlencoded/i.test(mediaType) ? bytesOf(body).toString() : '';
  return /^[^\s{["=]+=/.test(text) ? new URLSearchParams(text) : undefined;
}

const wordsFor = (request: FastifyRequest): Words =>
  WORDS[request.accepts().language(['en', 'zh']) === 'zh' ? 'zh' : 'en'];

const sendPage = (reply: FastifyReply, status: number, page: string): FastifyReply =>
  reply
    .code(status)
    .headers({ 'content-security-policy': PAGE_POLICY, vary: 'accept-language' })
    .type('text/html; charset=utf-8')
    .send(page);

export function linkRoutes(engine: Tasks, keys: LinkKeys, access: Access): Route[] {
  async function questionAt(link: Link): Promise<OpenBlock> {
    if (!(await keys.opensQuestion(link))) throw unknown();
    const question = await engine.question(link.id, link.block).catch(plainly);
    if (question.digest !== link.digest) throw outdated();
    return question;
  }

  const taskOf = async (id: string) => ({ goal: await keys.goalOf(id), type: await typeOf(engine, id) });

  /** Whoever has the link is an approver with no name. A user who signs it is held to their own role. */
  function actorFor(question: OpenBlock, token: string | undefined): Actor {
    const caller = access.callerWith(token);
    if (caller?.user !== undefined) return caller;
    if (!isRestricted(question) || (caller && token)) return { role: 'approver', by: 'answer link' };
    throw new Refusal(401, 'This question takes your own token', 'Send "Authorization: Bearer <token>".');
  }

  /** True if the question is still open, for want of more votes. */
  async function answer(link: Link, question: OpenBlock, body: object, token: string | undefined): Promise<boolean> {
    const { id, block, digest } = link;
    try {
      const task = await engine.act(id, 'answer', { ...body, block, digest }, actorFor(question, token));
      return task.blocked.some((open) => open.id === block);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { status, message, details } = error;
      if (status === 400) throw new Refusal(400, message, 'Send {"value": …} with an answer that fits.', details);
      if (status === 403) throw new Refusal(403, 'That token may not answer this question', 'Use your own token.');
      if (details.voted) throw new Refusal(409, 'You have already said true', 'Wait for the others.');
      return plainly(error);
    }
  }

  async function answerForm(link: Link, form: URLSearchParams, request: FastifyRequest, reply: FastifyReply) {
    const words = wordsFor(request);
    const question = await questionAt(link);
    try {
      const body = { value: answerIn(form, question.schema), note: form.get('note')?.trim() || undefined };
      const open = await answer(link, question, body, form.get('token')?.trim() || bearerOf(request.headers));
      return sendPage(reply, 200, messagePage(words, words.thanks, open ? words.counted : words.close));
    } catch (error) {
      if (!(error instanceof Refusal && error.status in words.refusals)) throw error;
      const { status, details } = error;
      return sendPage(
        reply,
        status,
        questionPage(words, await taskOf(link.id), question, { form, status, ...details }),
      );
    }
  }

  const refusalPage = (request: FastifyRequest, reply: FastifyReply) => (error: unknown) => {
    if (!isGone(error)) throw error;
    const words = wordsFor(request);
    return sendPage(reply, error.status, messagePage(words, words.gone, words.why));
  };

  const ofLink = { path: '/answer/:id/:block/:digest/:key', params: linkParams };
  return [
    route({
      ...ofLink,
      method: 'GET',
      name: 'showLink',
      needs: 'own-secret',
      summary: "An answer link's page, with the question and its form. It changes nothing",
      answers: { 200: { description: 'The page', media: 'text/html' } },
      handle: ({ params, request, reply }) =>
        questionAt(params)
          .then(async (question) =>
            sendPage(reply, 200, questionPage(wordsFor(request), await taskOf(params.id), question)),
          )
          .catch(refusalPage(request, reply)),
    }),
    route({
      ...ofLink,
      ...posted,
      name: 'answerLink',
      summary: 'Answer by a link, with {"value": …}. A question with `only` or `quorum` takes a token too',
      body: answerBody,
      answers: { 200: taken },
      async handle({ params, body, mediaType, request, reply }) {
        const form = formIn(body, mediaType);
        if (form?.has('way')) return answerForm(params, form, request, reply).catch(refusalPage(request, reply));
        const question = await questionAt(params);
        const given = checked(answerBody, parseBody(bytesOf(body)), 'Send {"value": …}, and a "note" if you like.');
        await answer(params, question, given, bearerOf(request.headers));
        return { ok: true };
      },
    }),
    route({
      ...posted,
      path: '/events/:id/:name/:key',
      name: 'postEventUrl',
      summary: "Send an event by the URL that a step's `eventUrl` gave. The body is JSON, or a form",
      params: z.object({ id: z.string(), name: z.string(), key: z.string() }),
      body: jsonSchema,
      answers: { 200: taken },
      async handle({ params, body, mediaType, request: { headers } }) {
        const { id, name } = params;
        if (!(await keys.opensEvent(params))) throw unknown();
        const form = formIn(body, mediaType);
        const value = form ? Object.fromEntries(form) : parseBody(bytesOf(body));
        const delivery = headers['idempotency-key'] ?? headers['webhook-id'];
        const request = delivery && fingerprint(['event', name, delivery]);
        await engine
          .act(id, 'event', { name, value }, { role: 'admin', by: 'event URL' }, request || undefined)
          .catch(plainly);
        return { ok: true };
      },
    }),
    route({
      method: 'POST',
      path: '/links/rotate',
      name: 'rotateLinks',
      needs: 'admin',
      summary: 'Void every answer link and event URL that has been given out',
      body: rotateBody,
      answers: { 200: { description: 'What was done', json: rotatedSchema } },
      async handle({ body }) {
        const { kinds = LINK_KINDS, resend } = checked(rotateBody, body, 'Send no body, or {"kinds":["answers"]}.');
        for (const kind of kinds) await keys.rotate(kind);
        return { rotated: kinds, resent: resend ? await keys.resend() : 0 };
      },
    }),
  ];
}
