import { expect, test } from 'vitest';
import { z } from '../../src/index.ts';
import { typeInYaml } from '../../src/tasks/yaml/index.ts';
import { jsonSchemaOfTaskFiles } from '../../src/tasks/yaml/schema.ts';

const STEP = 'steps:\n  - name: a\n    run: echo\n';

function faultOf(source) {
  try {
    typeInYaml('tasks/job.yaml', source, () => {});
  } catch ({ line, message }) {
    return `${line}: ${message}`;
  }
}

test.each([
  [`${STEP}    retry: 3`, /^4: retry: No such key.*retries/],
  [`${STEP}    timeout: 30`, /^4: timeout: .*unit/],
  [`${STEP}    repeatable: yes`, /^4: repeatable: Expected true or false/],
  [`${STEP}    ask: Sure?`, /^4: ask: This step has run already/],
  [`${STEP}    tolerate: 1`, /^4: tolerate: It goes with each/],
  [`${STEP}    run: again`, /^4: .*unique/],
  [`${STEP}    undo:\n      run: x\n      repeatble: true`, /^6: undo.repeatble: No such key/],
  [`${STEP}    env:\n      a-b: x`, /^5: env.a-b: Use letters/],
  [`${STEP}  - run: echo`, /^4: name: It is missing/],
  [`${STEP}  - echo`, /^4: steps: Expected keys/],
  [`${STEP}  - name: b`, /^4: steps: A step needs one of run, ask/],
  [`${STEP}  - name: a\n    run: echo`, /^4: name: Two steps are named "a"/],
  [`${STEP}  - name: A\n    run: echo`, /^4: name: .*both be \$RESULT_A/],
  [`${STEP}  - name: b[1]\n    run: echo`, /^4: .*without \[/],
  [`${STEP}  - name: b\n    run: echo\n    needs: [c]`, /^6: needs: "c" is no earlier step/],
  [`${STEP}  - name: b\n    run: echo\n    if: $RESULT_A == 1`, /^6: if: .*not an expression/],
  [`${STEP}  - name: b\n    run: echo\n    each: c`, /^6: each: Expected an earlier step/],
  [`${STEP}  - name: b\n    ask: Load $RESULT_C?`, /^5: ask: \$RESULT_C is not one.*RESULT_A/],
  [`${STEP}  - name: b\n    run: echo error: none`, /^5: .*single quotes/],
  [`${STEP}  - name: b\n    run: ! grep x y`, /^5: .*single quotes/],
  [`${STEP}  - name: b\n    run: echo "issue #4"`, /^5: .*single quotes/],
  [`${STEP}\t- name: b`, /^4: Tabs/],
  [`${STEP}---\n${STEP}`, /^4: A file holds one task/],
  [`${STEP}schedule:\n  cron: */5 * * * *`, /^5: .*single quotes/],
  [`${STEP}schedule:\n  cron: '0 2 * * *'\n  zone: UTC`, /^6: schedule.zone: No such key/],
  [`${STEP}input: { n: { required: true } }\nschedule: 0 2 * * *`, /^5: schedule.input.n: Its runs need an input/],
  [`${STEP}input:\n  n: { type: integer, default: many }`, /^5: input.n.default: It is not of type integer/],
  [`goal:\u00a0x\n${STEP}`, /^1: .*no-break/],
  [`\`\`\`yaml\n${STEP}`, /^1: .*fence/],
  [`${STEP}    retries: many`, /^4: retries: Expected a whole number/],
  ['goal: x\nsteps:', /^2: steps: It is empty. Expected a list/],
])('a mistake is refused with its line: %j', (source, fault) => {
  expect(faultOf(source)).toMatch(fault);
});

test('values stay as they were typed', () => {
  const input =
    'input:\n  zip: { default: 01234 }\n  id: { default: 12345678901234567890 }\n  country: { default: no }\n  share: { type: number, default: 0.50 }\n  count: { default: 3 }\n';
  const { definition } = typeInYaml('job.yaml', `version: 1.10\n${input}${STEP}`, () => {}).type;
  expect(definition.version).toBe('1.10');
  expect(definition.input.parse({})).toEqual({
    zip: '01234',
    id: '12345678901234567890',
    country: 'no',
    share: 0.5,
    count: 3,
  });
});

test('a file with no steps is passed over, and a script that uses an unknown input is doubted', () => {
  const warnings = [];
  const read = (source) => typeInYaml('job.yaml', source, (text) => warnings.push(text));
  for (const source of ['', 'kind: Pod\n---\nkind: Job', '- a list', '{{ broken']) expect(read(source)).toBeUndefined();
  expect(read(STEP.replace('echo', 'ls "$INPUT_FOLDR"')).type.name).toBe('job');
  expect(warnings).toEqual([
    ...Array(4).fill(expect.stringContaining('job.yaml has no "steps"')),
    expect.stringMatching(/^job.yaml:3: run: \$INPUT_FOLDR/),
  ]);
});

test('the JSON Schema takes what the reader takes, and refuses an unknown key', () => {
  const schema = z.fromJSONSchema(jsonSchemaOfTaskFiles());
  const steps = [{ name: 'a', run: 'echo', makes: 'out/a', undo: 'echo', timeout: '1m' }];
  expect(schema.safeParse({ schedule: '0 2 * * *', input: { a: null }, steps, finally: 'echo' }).error).toBeUndefined();
  expect(schema.safeParse({ steps: [{ name: 'a', rnu: 'echo' }] }).success).toBe(false);
});
