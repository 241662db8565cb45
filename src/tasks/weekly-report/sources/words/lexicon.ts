// English verbs by what they report. Each is listed once and inflected by rule, so no tense can lack a verb.

/**
 * `finish` ends a piece of work, so even "is merged" is news; `work` is any other work; `effort` is work with no end
 * in it; `report` hands on what follows it; `talk` is the meeting itself; `state` is no action at all.
 */
export type Kind = 'finish' | 'work' | 'effort' | 'trouble' | 'report' | 'talk' | 'state';
type Form = 'base' | 'third' | 'past' | 'ing';

export interface Verb {
  base: string;
  kind: Kind;
  forms: readonly Form[];
}

const BASES: Record<Kind, string> = {
  finish: `accept accomplish achieve add address approve archive close complete create deliver deploy do finalise finalize finish fix
    implement land launch merge migrate patch publish release remove renew resolve send ship sign solve submit update upgrade verify`,
  work: `acquire adapt adjust adopt align allocate analyse analyze annotate apply appoint arrange assemble assess assign attach attend audit
    author automate backfill backport benchmark book bootstrap brainstorm brief bring build bump buy carry calculate calibrate call capture change
    check circulate clean cleanup clear clone code collect combine commit compare compile compose conduct configure connect consolidate
    contact containerize contribute convert coordinate copy correct cover cut debug decommission define delete demo demonstrate deprecate
    derive design determine develop diagnose disable discover distribute divide dockerize document download draft draw drop edit elect
    eliminate email embed enable enhance establish evaluate execute expand export expose extend extract figure file fill find flesh follow
    fork format gather generate get give go handle harden hire hold hook host identify import improve incorporate increase initialize install
    instrument integrate interview introduce invite isolate label lead learn link make map measure meet mentor mitigate mock model modify
    move negotiate notify obtain onboard open optimise optimize order organise organize outline overhaul package pair parse pass pay
    perform pick pin ping plot polish populate port post prepare present print prioritise prioritize process produce profile promote
    proofread prototype provide provision prune pull purchase push put reach read rebase rebuild receive record recruit redesign redo reduce
    refactor refine refresh register reimplement remake rename reorganise reorganize repair replace reproduce research restore restructure
    retire revamp revert review revise revisit rework rewrite roll rotate run scaffold scan schedule scope secure select sell separate set setup
    share shut simplify sketch sort speed split stabilize standardize streamline study style summarise summarize swap switch sync tag take teach
    test tidy trace track train transfer translate triage trim troubleshoot tune tweak unblock unify upload validate visit visualize watch
    win wire wrap write`,
  effort: `assist attempt begin chase collaborate concentrate continue dig experiment explore familiarise familiarize focus help investigate
    iterate keep kick look monitor play practice proceed progress pursue resume spend start tackle try work`,
  trouble: 'block crash delay encounter fail postpone regress slip stall struggle wait',
  report: 'announce confirm explain indicate inform mention note report say state tell',
  talk: `acknowledge adjourn advise agree answer argue ask chat clarify comment consider debate decide describe disagree discuss emphasise
    emphasize encourage express highlight join observe offer plan point propose question raise recommend reiterate remind reply request
    respond second speak stress suggest talk thank volunteer warn welcome`,
  state: `affect allow appear appreciate assume base become believe cause come contain depend enjoy exist expect face feel forget guess happen
    hate hear hope imagine include intend interest involve know lean leave like limit live love matter mean miss need notice prefer realise
    realize relate remain remember require see seem show skip sound stay suppose tend think understand use want wish wonder worry`,
};

const IRREGULAR = `become/became begin/began/begun bring/brought build/built buy/bought come/came cut/cut dig/dug do/did/done draw/drew/drawn
  feel/felt find/found forget/forgot/forgotten get/got/gotten give/gave/given go/went/gone hear/heard hold/held keep/kept know/knew/known
  lead/led learn/learned/learnt leave/left make/made mean/meant meet/met pay/paid proofread/proofread put/put read/read rebuild/rebuilt
  redo/redid/redone remake/remade rewrite/rewrote/rewritten run/ran say/said see/saw/seen sell/sold send/sent set/set setup/setup
  show/showed/shown shut/shut speak/spoke/spoken speed/sped spend/spent split/split take/took/taken teach/taught tell/told think/thought
  understand/understood win/won write/wrote/written`;

/** Longer verbs that double their last letter. Those of one syllable do so by rule. */
const DOUBLING =
  /^(?:begin|bootstrap|commit|debug|embed|forget|format|prefer|submit|transfer)$|^[^aeiou]+[aeiou][^aeiouwxy]$/;

function inflect(): Map<string, Verb> {
  const pasts = new Map(IRREGULAR.split(/\s+/).map((row) => [row.split('/')[0], row.split('/').slice(1)]));
  const verbs = new Map<string, Verb>();
  for (const [kind, list] of Object.entries(BASES) as [Kind, string][]) {
    for (const base of list.split(/\s+/)) {
      const add = (word: string, form: Form): unknown =>
        verbs.set(word, { base, kind, forms: [...(verbs.get(word)?.forms ?? []), form] });
      const stem = DOUBLING.test(base) ? base + base.slice(-1) : base;
      const softened = stem.replace(/(?<=[^aeiou])y$/, 'i');
      add(base, 'base');
      add(/(?:[sxzo]|[cs]h|[^aeiou]y)$/.test(base) ? `${softened}es` : `${base}s`, 'third');
      add(`${stem.replace(/(?<!e)e$/, '')}ing`, 'ing');
      for (const past of pasts.get(base) ?? [`${softened.replace(/e$/, '')}ed`]) add(past, 'past');
    }
  }
  return verbs;
}

const VERBS: ReadonlyMap<string, Verb> = inflect();
const NOT_INFLECTED =
  /thing$|^(?:during|morning|evening|string|spring|pending|ongoing|upcoming|according|regarding|outstanding|interesting|amazing|un\w+ed|\w*eed|hundred|detailed|advanced|estimated|concerned|excited|tired|pleased|confused|cancell?ed|deferred|scared|jared|ahmed|mohamm?ed|alfred)$/;

/** A word as a verb. One that is not listed is known by its ending, and has no kind. */
export function verbOf(word: string): (Omit<Verb, 'kind'> & { kind?: Kind }) | undefined {
  const known = VERBS.get(word) ?? VERBS.get(word.replace(/^(?:re|co)-/, ''));
  if (known || NOT_INFLECTED.test(word)) return known;
  if (/^[a-z-]{3,}ed$/.test(word)) return { base: word, forms: ['past'] };
  return /^[a-z-]{3,}ing$/.test(word) ? { base: word, forms: ['ing'] } : undefined;
}

/** Whether a word can open an order: "fix", "ask", but not "think". */
export function isAction(word: string): boolean {
  const verb = verbOf(word.toLowerCase());
  if (!verb?.forms.includes('base')) return false;
  return verb.kind === 'report'
    ? /^(?:announce|confirm|inform)$/.test(verb.base)
    : verb.kind !== 'state' && verb.kind !== 'trouble';
}

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** Passed over before a subject and inside a verb group. */
export const ADVERBS =
  setOf(`also just already finally now then still currently all both again further first later soon today yesterday
  recently and but so plus mostly mainly yet even well since maybe probably likely almost`);
export const DETERMINERS = setOf(
  'the a an our my his her their its some this these those all more another several two three new',
);
export const PARTICLES = setOf(
  'on in into to at up out off with for through over from by down back last this yesterday today and as',
);
/** What follows one of these is not the main clause. */
export const SUBORDINATORS = setOf(
  'that which who if when whether because how what why where while until unless once after before so although though',
);
export const PEOPLE = setOf(
  'i we he she they team teams group everyone everybody member members folks committee board maintainers devs developers engineers wg',
);
export const POINTERS = setOf(
  'it this that there these those you one which what something nothing people users someone',
);
/** Past forms that more often describe the noun after them. */
export const ADJECTIVES = setOf(
  'distributed shared automated assigned scheduled embedded managed hosted linked structured nested unified',
);
/** More often the name of a thing than something being done. */
export const NOUNS_IN_ING =
  setOf(`meeting planning training onboarding scheduling reporting logging monitoring tracking formatting styling
  packaging processing mapping branding opening closing following hosting ordering recording setting handling coding modeling sharing booking
  hiring sorting leading going getting taking making holding running coming`);
