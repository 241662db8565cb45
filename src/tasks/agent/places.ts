// The names in a workspace that are not the model's to choose.

/** The agent's records. The model may read them, and neither its tools nor its sandbox can change them. */
export const RECORDS = '.agent';
export const TRAJECTORY = `${RECORDS}/trajectory.jsonl`;
/** What is known of the repository that the workspace is a clone of. */
export const FACTS = `${RECORDS}/repository.json`;
export const MEMORY = 'MEMORY.md';
export const MATERIALS = 'materials';
export const PATCH = 'changes.patch';
