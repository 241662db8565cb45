export const texts = (lines) => lines.map(({ text }) => text);

/** Every line of a task's log, page by page. */
export async function allLines(api, id, query = '') {
  const lines = [];
  for (let cursor = ''; cursor !== null; ) {
    const { body } = await api.get(`/tasks/${id}/logs?${query}${cursor && `&cursor=${cursor}`}`);
    lines.push(...body.lines);
    cursor = body.cursor;
  }
  return lines;
}
