import type { TaskView } from '../api/types.ts';
import { nameOf } from '../forms/controls.tsx';
import { Card } from '../parts/heading.tsx';
import { LongText } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import type { Words } from '../words/en.ts';
import type { Formats } from '../words/formats.ts';
import { someOf } from './step-names.ts';

type Question = NonNullable<TaskView['questions']>[number];

const SHOWN = 5;

/** Who answered what, and when. */
export function answerTo({ by, votes, answer, at }: Question, words: Words, formats: Formats): string {
  const { someone, answered, answeredLong } = words.answers;
  const [who, when] = [answer === true && votes ? someOf(votes, words) : (by ?? someone), formats.exact(at)];
  return answer === undefined ? answeredLong(who, when) : answered(who, nameOf(answer, words), when);
}

export function Answers({ task: { questions = [] } }: { task: TaskView }) {
  const { words, formats } = useSession();
  if (questions.length === 0) return null;
  return (
    <Card title={words.answers.title}>
      <ul class="stack tight">
        {questions
          .slice(-SHOWN)
          .reverse()
          .map((question, index) => (
            <li key={index}>
              <small class="one-line">{question.what.split('\n', 1)}</small>
              <LongText text={[question.why ?? answerTo(question, words, formats), question.note ?? ''].join('\n')} />
            </li>
          ))}
      </ul>
    </Card>
  );
}
