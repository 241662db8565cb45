import { STATUS_CODES } from 'node:http';
import type { FastifyReply } from 'fastify';
import { Damaged, HoldLost, Refusal, StoreUnavailable } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { withCodes } from './codes.ts';
import { type Problem, UPLOAD_LIMIT } from './types.ts';

export const PROBLEM_TYPE = 'application/problem+json; charset=utf-8';

export function problemOf({ status, message, remedy, details }: Refusal): Problem {
  return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail: message, remedy, ...details };
}

export function refusalOf(error: unknown, log: Log, limit = 1024 * 1024): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof StoreUnavailable) {
    return new Refusal(503, error.message, 'Send the request again once GET /health says ok.');
  }
  if (error instanceof HoldLost) return new Refusal(503, error.message, 'Send the request again.');
  if (error instanceof Damaged) {
    return new Refusal(409, error.message, "Restore the task's files, or DELETE the task, which sets them aside.");
  }
  const { code, statusCode = 500, message = '' } = (error ?? {}) as { code?: string; statusCode?: number } & Error;
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    if (limit === UPLOAD_LIMIT)
      return new Refusal(413, 'The file is over the limit of 50 MiB', 'Copy it into the home by other means.');
    const size = limit % 2 ** 20 === 0 ? `${limit / 2 ** 20} MiB` : `${limit} bytes`;
    return new Refusal(413, `The body is over the limit of ${size}`, 'Put large data in a file, and send its path.');
  }
  if (code === 'FST_ERR_BAD_URL') {
    return new Refusal(400, 'The address has a broken % escape', 'Percent-encode it as UTF-8; a % itself is %25.');
  }
  if (statusCode >= 400 && statusCode < 500) {
    return new Refusal(statusCode, message, 'Correct the request; GET /openapi.json describes each route.');
  }
  // Nobody has vetted this message for secrets, so it stays out of the reply.
  log.error({ err: error }, 'a request failed');
  return new Refusal(500, 'The daemon failed while handling the request', "The daemon's log has the cause.");
}

export function sendProblem(reply: FastifyReply, refusal: Refusal): FastifyReply {
  // fastify would close on a client that is still sending, which then sees a broken pipe and never this reply.
  // Left open, the rest of the body is thrown away, for no longer than the request's timeout.
  if (refusal.status === 413) reply.removeHeader('connection');
  if (refusal.status === 401) reply.header('www-authenticate', 'Bearer');
  if (refusal.status === 503) reply.header('retry-after', '2');
  return reply
    .code(refusal.status)
    .type(PROBLEM_TYPE)
    .send(JSON.stringify(withCodes(problemOf(refusal))));
}
