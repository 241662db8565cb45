// Reserves, charges and ships. A cancel or a failure takes back what was done, last first.
import { Fatal, Rejected, type StepContext, task, z } from 'stepledger';

const input = z.object({
  shop: z.url().default('http://127.0.0.1:7432'),
  item: z.string(),
  cents: z.int().positive(),
  card: z.string().default('good'),
});

/** One effect at the shop. It honours keys, so after a crash the request is simply sent again. */
function post({ input: { shop }, effect }: StepContext<z.output<typeof input>, unknown>, what: string, body: object) {
  async function send({ key, signal }: { key: string; signal: AbortSignal }): Promise<string> {
    const headers = { 'idempotency-key': key };
    const response = await fetch(`${shop}/${what}`, { method: 'POST', headers, body: JSON.stringify(body), signal });
    if (!response.ok && response.status !== 402) throw new Error(`The shop answered ${response.status}`);
    const { id, error } = (await response.json()) as { id: string; error?: string };
    if (error) throw new Rejected(error);
    return id;
  }
  return effect(what, send, { ifUnknown: 'resend', payload: body });
}

export default task('order', {
  description: 'Reserve, charge and ship an order',
  input,
  goal: ({ item }) => `Deliver ${item}`,
  undoOn: ['cancel', 'failure'],
})
  // An undo reads `effects`, not `result`: a step may be cancelled after its effect and before its end.
  .step('reserve', { undo: (step) => post(step, 'release', { of: step.effects.reserve }) }, (step) =>
    post(step, 'reserve', { item: step.input.item }),
  )
  .step('charge', { limit: 'payments', undo: (step) => post(step, 'refund', { of: step.effects.charge }) }, (step) =>
    post(step, 'charge', { cents: step.input.cents, card: step.input.card }),
  )
  .step('pack', async ({ waitFor }) => {
    const { event } = await waitFor(['packed', 'missing'], { who: 'warehouse', within: '2d' });
    if (event === 'missing') throw new Fatal('The warehouse cannot find the item');
  })
  .step('ship', { undo: (step) => post(step, 'recall', { of: step.effects.ship }) }, (step) =>
    post(step, 'ship', { of: step.results.reserve }),
  )
  .finally('receipt', ({ id, outcome, writeFile }) => writeFile(`out/${id}/receipt.txt`, `Order ${id}: ${outcome}\n`));
