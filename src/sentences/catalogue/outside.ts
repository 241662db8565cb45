// Failures of the outside world.

export const outside = {
  /** How a channel, a model, an MCP server or a tracker failed. */
  outside: {
    refused: 'Channel "{channel}" ({kind}) refused the message: {why:reply?}. {remedy:setting}, then retry.',
    unsent: 'Channel "{channel}" ({kind}) did not get the message: {why:reply?}.',
    throttled: 'Channel "{channel}" ({kind}) takes no more messages for now: {why:reply?}.',
    unknown: 'Channel "{channel}" ({kind}) may or may not have the message: {why:reply?}.',
    proxy: 'HTTP_PROXY or HTTPS_PROXY is not an address such as http://proxy:3128. Correct it, and restart.',
    'model-answered': 'Model "{model}" answered {status:number}: {said}.',
    'model-failed': 'Model "{model}" failed: {said:reply?}.',
    'model-flood': 'Model "{model}" sent over 8 MiB in one reply. Set its maxOutputTokens.',
    'model-declined': 'Model "{model}" declined to answer ({reason}). Reword the request.',
    'model-cut':
      'Model "{model}" counted {counted:number} tokens in a request of {least:number} or so, so its server may have cut the rest. Give the server a context as large as the model\'s contextTokens: for Ollama, set OLLAMA_CONTEXT_LENGTH.',
    'context-full': 'The context was full',
    'no-such-model':
      'No model is named "{model}". Use one of {names}, or add it to "models" in stepledger.config.json.',
    'no-model': [
      'No model is configured. Add one to stepledger.config.json and run `stepledger reload`: {example}',
      'No model is configured. Add one to stepledger.config.json and restart the daemon: {example}',
    ],
    'mcp-ended': 'The MCP server "{name}" {fate:fate}',
    'mcp-silent': 'The MCP server "{name}" gave no answer in {duration:word}',
    'mcp-flood': 'The MCP server "{name}" sent too much ({message})',
    'mcp-failed': 'The MCP server "{name}" failed: {message:reply?}',
    'tracker-throttled': 'The tracker "{tracker}" has reached its rate limit',
    'tracker-token':
      'The tracker "{tracker}" refused the token ({status:number}). Correct trackers.{tracker} in stepledger.config.json.',
    'tracker-token-because':
      'The tracker "{tracker}" refused the token ({status:number}): {said}. Correct trackers.{tracker} in stepledger.config.json.',
    'tracker-repo':
      'The tracker "{tracker}" has no repository {repo} with issues at its url, or the token may not read it. Correct trackers.{tracker} in stepledger.config.json.',
    'tracker-answered': 'The tracker "{tracker}" answered {status:number}',
    'tracker-answered-because': 'The tracker "{tracker}" answered {status:number}: {said}',
    'tracker-silent': 'The tracker "{tracker}" did not answer: {message}',
    'tracker-no-list':
      'The tracker "{tracker}" gave no list of issues. Its url must be the API\'s base, such as https://git.example.com/api/v1.',
    'model-overflow': '{failure:outside} Send less, or lower its contextTokens in stepledger.config.json.',
    'mcp-doubt': '{failure:outside}\nThe call may have been carried out. Look before you repeat it.',
    'model-answered-setting':
      'Model "{model}" answered {status:number}: {said}. {remedy:setting} in stepledger.config.json.',
    'model-failed-setting': 'Model "{model}" failed: {said}. {remedy:setting} in stepledger.config.json.',
  },
  /** What came back from there, if anything. */
  reply: {
    'timed-out': 'timed out after {duration:word}',
    aborted: 'the send was aborted',
    'too-late': 'Too late to send',
    closed: 'the server closed the connection',
    'no-reply': 'no reply ({why:reply?})',
    'no-connection': 'no connection ({why:reply?})',
    'proxy-login': 'the proxy wants a login',
    redirect: ['HTTP {status:number}, a redirect', 'HTTP {status:number}, a redirect, which is never followed'],
    conflict: 'HTTP 409, an earlier try may be under way',
    'no-field': 'its reply has no "{field}": {reply}',
    code: 'code {code:word} {said}',
    rate: 'its limit is {count:number} a minute',
    incomplete: 'the reply ended before it was complete',
    'incomplete-because': 'the reply ended before it was complete ({reason})',
    idle: 'it sent nothing for {duration:word} (idleTimeout)',
    'only-pings': 'it sent only keep-alives for {duration:word} (idleTimeout)',
    'too-many-tools': 'it lists over {most:number} tools',
  },
  /** The setting that may mend it. */
  setting: {
    channel: 'Check its entry under "channels" in the config',
    'proxy-login': 'Put it in HTTP_PROXY or HTTPS_PROXY',
    'final-url': 'Set its "url" to the final address',
    'bot-url': 'Check its "url": the bot was removed or the token is wrong',
    secret: 'Check its "secret" and this machine\'s clock',
    'allow-list': "Add this machine's address to the bot's allow list",
    keyword: "Put one of the bot's keywords in the message, or use a signature instead",
    enable: 'Have the bot enabled again',
    bot: 'Check its "secret", this machine\'s clock, and the bot\'s keywords and allow list',
    kind: 'Set its kind to "openai", or its body to { "reasoning_effort": "none" },',
    template: 'Its chat template takes no tools, or no results of them. Name another model',
    'api-key': 'Check its apiKey',
    model: 'Check its url and model',
    redirect: 'Redirects are not followed: set its url',
  },
};
