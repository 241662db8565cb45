// A push to main is deployed once two people have approved its notes, and is done when the deployer calls back.
import { Fatal, task, z } from 'stepledger';

// Of all that a push says, only these fields are kept. `deployer` comes from the hook's config.
const input = z.object({
  after: z.string(),
  commits: z.array(z.object({ message: z.string() })),
  deployer: z.url(),
});

export default task('release', {
  description: 'Deploy a commit after two approvals',
  input,
  goal: ({ after }) => `Release ${after.slice(0, 7)}`,
})
  .step('notes', async ({ id, input: { commits }, writeFile }) => {
    const notes = commits.map(({ message }) => `- ${message.split('\n')[0]}\n`).join('');
    await writeFile(`out/${id}/notes.md`, notes);
    return notes;
  })
  .step('approve', async ({ ask, results }) => {
    const what = `Release these changes?\n\n${results.notes}`;
    const yes = await ask('ship', { what, answer: z.boolean(), only: ['ana', 'bo'], quorum: 2, within: '2d' });
    if (!yes) throw new Fatal('The release was turned down');
  })
  .step('deploy', ({ input: { after, deployer }, effect, eventUrl }) =>
    effect(
      'deploy',
      async ({ key, signal }) => {
        const body = JSON.stringify({ commit: after, callback: eventUrl('deployed') });
        const response = await fetch(deployer, { method: 'POST', headers: { 'idempotency-key': key }, body, signal });
        if (!response.ok) throw new Error(`The deployer answered ${response.status}`);
      },
      // The deployer honours keys, so after a crash the request is simply sent again.
      { ifUnknown: 'resend' },
    ),
  )
  // A callback that comes before this step has begun is kept for it.
  .step('live', ({ waitFor }) => waitFor('deployed', { who: 'the deployer', within: '1h' }));
