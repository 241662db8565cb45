// Set phrases that say what a clause is, in their order of trust. What they leave open, grammar.ts reads from the verb.
import type { Section } from '../../entries/entry.ts';
import { CHINESE } from './chinese.ts';
import { anyOf, holding, type Lookup, wordsOf } from './pattern.ts';

const r = String.raw;

/**
 * `unfinished` is work in progress that also overrules a claim, or a heading, that it is done. `result` has no tense
 * (完成, "importer shipped"), and is done only where nothing says that it is a plan. `wish` ("we should") is a plan only
 * in a report of work. `talk` is no news, and a `remark` is not even work.
 */
export type Cue = Section | 'unfinished' | 'result' | 'wish' | 'talk' | 'remark';

const FINISHED =
  anyOf(`done completed? finished merged released fixed shipped deployed launched landed resolved closed published delivered
  implemented migrated submitted approved solved addressed created updated sent signed rolled_out set_up ready tested reviewed`);
const TROUBLE =
  '(?:trouble|issues?|problems?|difficult(?:y|ies)|snags?|roadblocks?|errors?|flakes|conflicts?|delays?|outages?)';

/** These outrank any verb. */
export const DECIDING: Lookup<Cue> = [
  [
    'talk',
    wordsOf(
      r`(?:no|not|without|never|haven't|hasn't|didn't)_(?:yet_|been_|reached_|a_|any_|final_|clear_|really_){0,3}(?:consensus|decisions?|decided?|agreed?|agreement)
        (?:proposed|draft|possible)_(?:resolution|decision) to_be_(?:decided|agreed) (?:would_like|needs?|seeking)_(?:some_|a_)?consensus`,
      CHINESE.undecided,
    ),
  ],
  // One person who agrees to do something has taken a task.
  ['next', /^(?!(?:We|All|Team|They|Everyone|Group|Also|It|The)\b)(?:[A-Z][a-z]+|@[\w-]+) (?:has )?agreed to /],
  [
    'decisions',
    wordsOf(
      r`decided agreed_(?:to|that|on|upon|not|we) (?:we|all|team|everyone|group|was|been)_agreed (?:we|team|everyone|group)_agrees?_(?:to|that|on) ^agreed_\w+
        consensus_(?:is|was|to|that|on(?!_it$)|reached) (?:is|was)_the_consensus (?:reached|came_to)_(?:an?_)?(?:consensus|agreement|decision) agreement_(?:to|that|was)
        decision_(?:is|was|made|to) (?:made|took|reached)_(?:a|the)_decision (?:we|team|group|board|committee)(?:_have|_has|'ve)?_(?:chose|chosen|opted|voted|concluded)
        (?:settled|landed)_on_(?:using|a|the) ^(?:chose|opted|settled_on|going_with|sticking_with) we(?:'ll|_will|'re|_are)_(?:go(?:ing)?|stick(?:ing)?)_with resolved_(?:to|that)
        we(?:'ll|_will|'re_going_to|_are_going_to)_(?:use|be_using|not|no_longer|stop) (?:was|been)_(?:chosen|ratified|voted) no_objections?_to_\w+ing(?=.*\bso\b)
        (?:motion|vote|proposal|resolution)_(?:was_|is_)?(?:passe[sd]|carrie[sd]|approved|accepted|adopted|rejected) (?:board|committee|council|tsc)_(?:approved|rejected) approved_unanimously unanimously_approved`,
      CHINESE.decided,
    ),
  ],
  [
    'risks',
    wordsOf(
      '(?:postponed|delayed|pushed_back|slipped)_(?:to|until)',
      '(?:推迟|延期|延后|顺延)[到至] (?:问题|bug|故障).{0,3}[未没]有?(?:解决|定位)',
    ),
  ],
  [
    'next',
    holding(
      r`^(?:next_week(?!'s)|tomorrow|next,|next_up|next_is|up_next)(?!.*\b(?:chair|host|off|out|holiday|vacation)\b) ${CHINESE.planned}`,
    ),
  ],
];

/** These outrank any verb but a future one. */
export const UNFINISHED = wordsOf(
  r`(?:almost|nearly|mostly|partially|partly|largely|essentially|basically|pretty_much|half(?:way)?|close_to|about_half)[-_](?:done|completed?|finished|there|ready|through|implemented|fixed|working)
    (?:not|\w+n't|never)_(?:yet_|been_|fully_|quite_|completely_){0,3}${FINISHED}
    (?:didn't|did_not|couldn't|could_not|yet_to)_(?:get_to_|be_)?(?:finish|complete|merge|ship|land)\w* not_yet(?!_(?:been_)?started)
    \d{1,2}_?%_(?:done|completed?|finished|through) (?:completed|finished|done)_(?:about_|~)?(?:\d{1,2}_?%_of|half|most_of|part_of)
    (?:making|made)_(?:\w+_)?progress progress_(?:has_been|was|is_being)_made in_full_swing (?:is|are)_(?:pretty|very|quite)_close(?!_to)
    (?:close_to|nearing)_(?:merging|landing|completion|finishing) (?:still|is|are|currently)_(?:in_progress|a_work_in_progress|wip) (?:completed|finished|done)_(\d+)_(?:out_)?of_(?!\1\b)\d+
    (?:pending|awaiting|needs|under|(?:up|out|ready)_for|waiting_(?:for|on))_(?:a_|code_|final_)?(?:reviews?|merge|qa|testing) waiting_(?:for|on)_(?:\S+_){1,3}(?:reviews?|merge) ready_to_(?:be_)?merged? (?:still|is|are|now)_in_(?:review|qa|testing|development)`,
  CHINESE.unfinished,
);

/** These yield to a verb that settles the matter. The first row that matches wins. */
export const IDIOMS: Lookup<Cue> = [
  [
    'talk',
    wordsOf(
      r`(?:no|not|never|without|\w+n't|nothing)_(?:\w+_){0,2}(?:block\w+|risks?|delay\w*|stuck|waiting|${TROUBLE})`,
      CHINESE.untroubled,
    ),
  ],
  ['done', holding(CHINESE.done)],
  [
    'risks',
    wordsOf(
      r`blocked blocker (?:is|are)_blocking stuck waiting_(?:on|for|to_(?:hear|get|receive)) awaiting at_risk (?:a|the|main|big|biggest)_risk_(?:is|that|of) behind_(?:schedule|on) on_hold
        (?:is|are|am|re|m|running|falling|fell)_(?:a_little_|a_bit_|slightly_|\w+_(?:days?|weeks?)_)?behind(?!_(?:the|an?|us|me|them|it|this|that)\b)
        delayed postponed overdue failed_to fails_to slipp(?:ed|ing) (?:may|might|could|will)_(?:slip|miss|delay) held_up holding_(?:us_)?up pushed_back_(?:to|by|until)
        (?:can't|cannot)_(?:proceed|continue|start|access|deploy|ship|release|get) (?<!being_)unable_to(?!_(?:attend|join|make)) (?:won't|not)_be_(?:ready|done|finished)_(?:in_time|by|for)
        (?:is|are|still|keeps?|been|went)_(?:still_|currently_)?(?:failing|broken|down(?!_(?:to|for|by|from|\d))|flaky|crashing|timing_out|unstable|unresponsive|throwing)
        (?:having|had|hit|hitting|facing|faced|experiencing|seeing)_(?:an?_|some_|a_few_|a_lot_of_)?(?:\w+_)?${TROUBLE} ^hit_an? needs?_(?:some_)?help struggling
        (?:ci|builds?|tests?|deploy\w*|pipeline|jobs?)_(?:still_)?(?:fails?|failed|failing|broke|is_red) (?:still|is|are)_not_working (?:isn't|aren't|stopped)_working still_(?:doesn't|does_not)_work
        (?:main|biggest|only|major)_(?:problem|challenge|obstacle|bottleneck)_(?:is|was) (?:don't|do_not|not)_have_access no_access_to short[-_](?:staffed|handed|on_time)
        (?:worried|concerned)_about_(?:the_|our_)?(?:deadline|schedule|timeline|budget) over_budget (?:haven't|not)_heard_back missed_the_deadline`,
      CHINESE.troubled,
    ),
  ],
  [
    'next',
    wordsOf(r`(?:i|we|he|she|they)(?:'ll|_will)(?!_(?:not|see|be|need|have|never|want)\b) (?:i'm|we're|s?he's|they're)_going_to_(?!be|a_|the_)\w+ (?<!(?:have|has|had|needs?|want|wants|used|seems?|supposed|going|has_yet|is|are|was|were|likely|able)_)to_be_(?:renamed|updated|added|removed|merged|released|reviewed|done|fixed|scheduled|written|published|deployed)(?!_(?:is|are))
 (?:scheduled|planned|slated|targeted)_for
      (?:not|\w+n't)_(?:yet_)?(?:been_)?started (?:working_on|picked_up|onto)_.{1,60}_next(?=\W*$) working_next_on (?:have|has)_an?_\w+_(?:coming_up|scheduled|planned) (?:is|are)_(?:up_)?next(?=\W*$) (?:ai|action(?:_item)?)_(?:to|for|on)_\w+_to`),
  ],
  [
    'in_progress',
    wordsOf(
      r`(?<!while_|when_|keep_|be_|not_)working_on in_progress underway under_way ongoing wip in_the_works on_track coming_along
        (?:has|have)_(?:an?_)?(?:open_|draft_)?(?:pr|pull_request)s?(?!_(?:merged|that)) (?:pr|pull_request|patch)s?_(?:is_|are_)?(?:up|open|out|pending) ^(?:further|more|some)_work_on`,
      CHINESE.ongoing,
    ),
  ],
  [
    'done',
    wordsOf(r`(?:went|is|are|now)_live (?:is|it's)_(?:now_)?out(?!_(?:of|sick|on|for|today|this|next|until)) passed_review (?:is|are)_(?:now_|all_)?(?:complete|in_place|back(?:_up|_online)?(?=\W*$)|up_and_running|in_production)
    (?:is|are)_now_(?:available|working|passing|green|ready|supported) now_(?:works|passes|supports) works_(?:now|again) (?:it's|that's)_(?:done|fixed|merged) ^done_with ^(?:we_|i_)?had_an?_(?:\w+_)?(?:call|meeting|session|demo)_with ^we_now_have`),
  ],
];

/** Where the verb said nothing. */
export const LAST_RESORT: Lookup<Cue> = [
  [
    'talk',
    wordsOf(
      '^(?:get|have|nothing|none|no|nobody) should would could might must if once until when before after whether to_be needs? wants? hope\\w*',
      CHINESE.supposed,
    ),
  ],
  [
    'result',
    /(?:^|\w )(?:done|completed?|finished|merged|released|fixed|shipped|deployed|launched|landed|resolved|published|approved)(?: (?:on|in|to|last|this|yesterday|today)\b.*)?[.!]?$/i,
  ],
  ['result', holding(CHINESE.result)],
  [
    'next',
    /^(?!.*\b(?:vacation|holiday|leave|out|off|away|pto|ooo|meeting|chair|host|minute)\b).*\b(?:next week|tomorrow)\b/i,
  ],
  ['remark', holding(CHINESE.remark)],
];

/** Being away, or having nothing to tell. */
export const ABSENT = wordsOf(
  r`^(?:\w+_){0,3}(?:on_(?:vacation|holiday|leave|pto)|out_(?:sick|of_(?:the_)?office)|ooo|busy_with_(?:travel|school|exams|work|other)|not_(?:present|here))
    ^(?:i_)?(?:was_|(?:have_|has_)?been_)?(?:absent|sick|away|off|busy|travell?ing)(?=\W*$|_and_back) ^(?:nothing|not_much)_(?:new|to_(?:update|report))`,
  '^.{0,6}(?:请假|休假|缺席)(?:.天|中)?。?$',
);
