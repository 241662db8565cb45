// The daemon's advice in the page's terms, where its own is for a terminal or a program. The rest is shown as it comes.
import type { Wording } from './catalogue/index.ts';

export const ADVICE: { [In in keyof Wording]?: Partial<Wording[In]> } = {
  action: {
    voted: '{by} said yes to {block}',
  },
  offer: {
    block: 'Report that the worker needs a person; an answer ends it',
  },
  wait: {
    once: 'Task {task}, to finish the effect "{name}"',
  },
  refusal: {
    'being-undone': '{task} is already being cancelled. To stop the undoing, cancel it with "undo no more".',
    changed: 'Somebody has changed {what} since you opened it',
    gone: 'Somebody has deleted {what} since you opened it',
    voted: '{user} has already said yes to {block}',
  },
  remedy: {
    fitting: "The buttons on the task's page are what fits now.",
    steps: 'Its steps include: {steps}. Its Steps tab lists all.',
    'fork-steps': "The task's Steps tab lists them.",
    'answer-again': 'Correct it, and answer again.',
    'end-first': 'Wait for it to end, or cancel it.',
    'finish-first': 'Retry, complete or skip that step first, or start a new task.',
    'resolve-first': 'Say whether it happened or retry it first, or start a new task.',
    tasks: 'It may have been deleted. Tasks lists those that exist.',
    restore: 'Restore its files from a backup, or choose "Set its files aside" on its page.',
    fields: 'Correct it, and try again.',
    input: "Correct the task's input, and try again.",
    'repeat-exactly': 'Choose another id, or open the task that has it.',
    'nothing-done': 'Nothing was done: try again later. Cancelling the task ends a step that hangs.',
    'maybe-done':
      "Unless the task's history comes to show it, try again later. Cancelling the task ends a step that hangs.",
    'when-healthy': 'Try again once the daemon is well.',
    again: 'Try again.',
    schedules: 'It may have been deleted. Schedules lists those that exist.',
    'change-there': 'Change it there and reload. Here it can only be paused and resumed.',
    'schedule-body': 'Correct it, and save again.',
    'read-again': 'Open it again, and make your change to what it holds now.',
    replace: 'Choose another name, or change the one that is there.',
    listing: 'It may have been moved or deleted: look at the list of files.',
    filter: 'Choose a filter first.',
    'first-page': 'Go back to the first page.',
    address: 'Check the address.',
    'reload-page': 'This page may be older than the daemon: load it again.',
    token: 'Give the token again.',
    'week-or-days': 'Give Week, or From and To.',
    'both-days': 'Give both From and To, or Week alone.',
    'earlier-day': 'Give the earlier day as From.',
    'look-at-task': "The task's page shows what it waits for.",
    'their-token': 'Sign in with the token of one of them. An admin can override it, by marking the step as done.',
    tally: '{votes} of {quorum} have said yes ({agreed}).',
    'tally-awaited': '{votes} of {quorum} have said yes ({agreed}); still awaited: {awaited}.',
  },
  invalid: {
    cursor: 'There is no such page of this list. Go back to the first.',
    'cron-zone': '{pattern} begins with a time zone. Leave it out, and give {zone} as the time zone.',
  },
  zod: {
    required: 'This is required',
    type: 'It must be of the kind "{expected}"',
    value: 'It must be {value}',
    option: 'It must be one of {options}',
    input: 'This is not a value that the field takes',
    empty: 'This must not be empty',
    short: 'It must have at least {least} characters',
    long: 'It must have at most {most} characters',
    length: 'It must have exactly {count} characters',
    few: 'Give at least {least}',
    many: 'Give at most {most}',
    count: 'Give exactly {count}',
    'at-least': 'It must be at least {least}',
    above: 'It must be above {least}',
    'at-most': 'It must be at most {most}',
    below: 'It must be below {most}',
    multiple: 'It must be a multiple of {divisor}',
    prefix: 'It must begin with "{text}"',
    suffix: 'It must end with "{text}"',
    includes: 'It must contain "{text}"',
    pattern: 'It must fit the pattern {pattern}',
    email: 'This is not an email address',
    url: 'Give a whole address, such as https://example.com',
    keys: 'Remove what is no longer asked for: {keys}',
  },
  failure: {
    'makes-missing-once':
      'The command has run, and {path} is missing. It is not repeatable: put the file there and retry, or redo the step with its effects',
  },
  disk: {
    check: 'Check the disk and the folder.',
  },
  outside: {
    'no-model': 'No model is configured. Add one to stepledger.config.json and reload: {example}',
  },
  'weekly-report': {
    send: 'Send this report to {channels}? To change it, edit the draft ({file}) first.\n\n{draft}',
    approve: 'Approve this report? To change it, edit the draft ({file}) first.\n\n{draft}',
    empty:
      'The report is empty. Send it to {channel} all the same? You can also add materials and refresh the task.\n\n{note}',
    expect: 'Missing from {folder}: {patterns}. Put it there and the report goes on by itself, or go on without it.',
  },
  'report-failure': {
    'not-composed': 'There is no report, because compose was skipped. Redo that step.',
  },
  agent: {
    'no-goal': 'An agent needs a goal: fill in Goal.',
    budget:
      'The budget is used up: {usage}. Go on to allow as much again, or give new totals. Cancel the task to stop.',
    stuck: '{why}\nGo on, or give advice for the model. Cancel the task to stop.',
    'no-reply': 'The model gave no usable reply. What was tried:\n{tried}\nMend the cause, and go on to try again.',
    outage:
      'The model gave no usable reply. What was tried:\n{tried}\nMend the cause, and go on to try again. That also happens by itself in 15 minutes.',
  },
};
