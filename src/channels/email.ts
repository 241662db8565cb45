// Mail over SMTP. It drives the connection itself, because `sendMail` cannot be aborted, does not say whether the
// text had left when it failed, and reports success when only some recipients were accepted.
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import type { SMTPConnectionOptions } from 'nodemailer/lib/smtp-connection';
import type { Channel, Delivery, Message } from '../steps/define/channel-port.ts';
import { type ConfigOf, timeoutOf } from './config.ts';
import { type Failures, failuresOf } from './failures.ts';

type EmailConfig = ConfigOf<'email'>;
type SmtpError = Error & { code?: string; response?: string; responseCode?: number; recipient?: string };

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/;
const LONGEST_SUBJECT = 200;

async function compose({ from, to, cc, bcc, replyTo }: EmailConfig, { title, text, html }: Message, key: string) {
  const { default: MailComposer } = await import('nodemailer/lib/mail-composer');
  const subject = (title ?? text.trimStart().split('\n', 1)[0] ?? '').replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const domain = /@([\w.-]+)>?$/.exec(from)?.[1] ?? 'stepledger.invalid';
  const mail = new MailComposer({
    ...{ from, to, cc, bcc, replyTo, text, html },
    subject: [...subject].slice(0, LONGEST_SUBJECT).join(''),
    // The same on every try, so that mail programs can fold a repeat.
    messageId: `<${createHash('sha256').update(key).digest('hex').slice(0, 32)}@${domain}>`,
    headers: { 'Auto-Submitted': 'auto-generated' },
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  return { addresses: mail.getEnvelope(), bytes: await mail.build() };
}

export async function connectionOptions(config: EmailConfig) {
  const { parseConnectionUrl } = await import('nodemailer/lib/shared');
  const given = parseConnectionUrl(config.url) as SMTPConnectionOptions & { auth?: { user: string; pass: string } };
  const user = config.user ?? given.auth?.user;
  const login = user ? { user, pass: config.password ?? given.auth?.pass } : undefined;
  // A password never crosses a network in the clear. A relay on this machine seldom has a certificate that verifies.
  const local = LOOPBACK.test(given.host ?? '');
  const options: SMTPConnectionOptions = {
    requireTLS: login !== undefined && !local && !given.ignoreTLS,
    ...given,
    secure: given.secure || given.port === 465,
    tls: { ...(local && { rejectUnauthorized: false }), ...given.tls },
    socketCloseTimeout: 0,
  };
  return { options, login };
}

function classify(error: SmtpError, textLeft: boolean, fail: Failures): Error {
  const { responseCode = 0, recipient, code } = error;
  const why = fail.quote(`${recipient ? `${recipient}: ` : ''}${error.message}`);
  // After the text has left, only the server's verdict on that text proves that it was not taken.
  if (textLeft && (code !== 'EMESSAGE' || responseCode < 400)) return fail.unknown(why);
  if (responseCode >= 400 && responseCode < 500) return fail.unsent(why);
  const lasting = responseCode >= 500 || ['EAUTH', 'EENVELOPE', 'EMESSAGE'].includes(code ?? '');
  return lasting ? fail.refused(why) : fail.unsent(why);
}

async function sendMail(config: EmailConfig, part: Message, delivery: Delivery, fail: Failures): Promise<void> {
  const { default: SMTPConnection } = await import('nodemailer/lib/smtp-connection');
  const { addresses, bytes } = await compose(config, part, delivery.key);
  const { options, login } = await connectionOptions(config);
  const connection = new SMTPConnection(options);
  // The connection notes refused recipients on this object.
  const envelope = { ...addresses, size: bytes.length, rejectedErrors: [] as SmtpError[] };
  const done = new AbortController();
  let textLeft = false;

  const sent = new Promise<void>((resolve, reject) => {
    const failed = (error: SmtpError): void => reject(classify(error, textLeft, fail));
    // Read only once the server asks for the text. Hanging up before giving it leaves every recipient without it.
    const text = new Readable({
      read() {
        const [refusal] = envelope.rejectedErrors;
        if (refusal) return failed(refusal);
        Promise.resolve(delivery.beforeSend?.()).then(() => {
          textLeft = true;
          this.push(bytes);
          this.push(null);
        }, reject);
      },
    });
    const send = (): void => connection.send(envelope, text, (error) => (error ? failed(error) : resolve()));

    const timer = setTimeout(() => failed(new Error(`timed out after ${timeoutOf(config)}ms`)), timeoutOf(config));
    done.signal.addEventListener('abort', () => clearTimeout(timer));
    const aborted = (): void => failed(new Error('the send was aborted'));
    if (delivery.signal.aborted) return aborted();
    delivery.signal.addEventListener('abort', aborted, { signal: done.signal });
    connection.on('error', failed);
    connection.on('end', () => setImmediate(failed, new Error('the server closed the connection')));
    connection.connect((error) => {
      if (error) failed(error);
      else if (login && connection.allowsAuth) connection.login(login, (error) => (error ? failed(error) : send()));
      else send();
    });
  });

  try {
    await sent;
    connection.quit();
  } finally {
    done.abort();
    connection.close();
  }
}

export function emailChannel(name: string, config: EmailConfig): Channel {
  const fail = failuresOf(name, config);
  return {
    name,
    kind: config.kind,
    ifUnknown: 'ask',
    split: (message) => [message],
    deliver: (part, delivery) => sendMail(config, part, delivery, fail),
  };
}
