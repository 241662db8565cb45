// What an agent says.

export const agent = {
  /** What an agent says, under whatever name its type has. */
  agent: {
    'no-goal': 'An agent needs a goal. Give "goal" beside "type", or --goal on the command line.',
    'no-such-tool': [
      'There is no tool "{tool}". Use {names}.',
      'There is no tool "{tool}". Start again with one of {names}.',
    ],
    'verify-outside': 'verify.files: the agent cannot write {file}. Give paths within its workspace.',
    'no-price': 'budget.cost needs a price. Add "price" to the model "{model}" in stepledger.config.json.',
    'sandbox-network':
      "sandbox.network would let the model's commands reach this daemon's API, which has no token. Start the daemon with STEPLEDGER_TOKEN set, or add users to its config.",
    'sandbox-mount': 'sandbox.mounts: {path} does not exist on this machine.',
    budget:
      'The budget is used up: {usage:budget}. Answer true to allow as much again, or give new totals such as {totals}. Cancel the task to stop.',
    stuck: '{why:agent}\nAnswer true to go on, or give advice for the model as text. Cancel the task to stop.',
    failures: 'The budget for failures is used up: nothing succeeded in {count:number} rounds in a row. Last: {last}',
    'no-calls': 'The model replied {count:number} times in a row without using a tool. It last said: {text}',
    'same-call': 'The same call failed {count:number} times: {call}',
    'no-reply':
      'The model gave no usable reply. What was tried:\n{tried:tried?}\nMend the cause and answer true to try again.',
    outage:
      'The model gave no usable reply. What was tried:\n{tried:tried?}\nMend the cause and answer true to try again, which also happens by itself in 15 minutes.',
    'allow-call': 'Allow this call? {tool:word} {input}',
    'allow-command':
      "There is no sandbox, so this would run with the daemon's own rights, in {folder}. Allow it?{command}",
    'read-first': 'Read all of this in {file} before you answer.\n{question:agent?}',
    'no-tool': 'no tool used',
    compacted: 'Compacted the context, which was too long for the model.',
    moved: 'Moved to the model "{model}". {failure:failure?}',
    'no-summary': 'Went on without a summary. {failure:failure?}',
    'too-long': 'The request has about {size:number} tokens, and contextTokens is {limit:number}.',
    'plan-kept': 'Refused a todo_write, and kept the plan: {why}',
    'workspace-gone': 'The workspace to go on with, {folder}, is gone. Put it back and retry, or start a new task.',
    clone:
      'git cannot clone {source}: {message}\nCorrect that, or "repos" in stepledger.config.json, and retry the task.',
    'no-commit': '{source} has no commit to start from. Make one, and retry the task.',
    'old-clone': '{folder} holds the clone of an earlier task with this id. Move it away, and retry.',
    'other-repo': '{task:word} worked on the repository "{repo}". Fork it with that as the input\'s repo.',
  },
  /** What it says so plainly that it counts only in the built-in type. */
  'agent-step': {
    cloning: 'Cloning the repository',
    copying: 'Copying the workspace',
    git: 'git {command:word} failed: {message}',
    failed: '{calls} (failed)',
    'failed-and': '{calls} (failed), {rest:agent-step?}',
  },
  /** What it has used up. */
  budget: {
    turns: 'turns {used:number} of {limit:number}',
    time: 'time {duration:word} of {allowed:word}',
    tokens: 'tokens {used:number} of {limit:number}',
    cost: 'cost {used:word} of {limit:word}',
    several: '{first:budget}, {rest:budget}',
  },
  /** What it tried, to get a reply. */
  tried: {
    once: '{what:tried} (1 try): {failure:failure?}',
    often: '{what:tried} ({count:number} tries): {failure:failure?}',
    lines: '{first:tried}\n{rest:tried}',
    asked: 'Asked "{model}"',
    compacted: 'Compacted the context and asked again',
    fallback: 'Moved to the fallback "{model}"',
    continued: 'Asked it to continue a cut-off reply',
    'cut-off': 'That reply was cut off at the output limit.',
    'cut-off-again': 'Its reply was cut off, and so were {count:number} continuations. Raise maxOutputTokens.',
  },
};
