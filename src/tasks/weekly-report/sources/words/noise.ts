import { anyOf, exactly, holding } from './pattern.ts';

const r = String.raw;

const TROUBLE = anyOf(
  'blockers? blocks? risks? issues? problems? concerns? impediments? obstacles? challenges? updates? decisions? action_items? items? changes? plans? difficulties roadblocks?',
);
const FOR_NOW =
  anyOf(r`at_(?:the|this)_(?:moment|time|point|stage) at_present so_far for_now right_now as_of_(?:now|yet) yet currently really today here
  (?:for_)?this_(?:week|sprint|time|period) to_(?:report|note|mention|flag|add|raise) identified reported noted known found encountered made raised
  from_\w+ (?:from|on)_(?:me|my_(?:side|end)|our_(?:side|end)) for_(?:me|us|today) of_note major new much significant in_particular blocking(?:_me|_us)? atm thankfully
  that_i_know_of i_can_think_of all_good on_track (?:or|and)_${TROUBLE.replaceAll(' ', '_')}`);

/** The many ways of saying "none", matched after punctuation is taken out. */
export const NONE = new RegExp(
  `^(?:(?:currently|so far|right now|there (?:are|is|were)|[iw]e? (?:have|had)|we're|i'm|i am) ){0,2}${anyOf(r`none nothing nil nope no n_?a null not_applicable tb[dac] all_(?:good|clear|fine)
    not_(?:blocked|really|any|yet) everything_(?:is_)?(?:fine|good|on_track|going_\w+) smooth_sailing
    (?:no|zero|0|(?:don't|do_not|didn't)_have_any)_(?:\w+_){0,2}${TROUBLE.replaceAll(' ', '_')}`)}(?: ${FOR_NOW}){0,4}$|^${anyOf(r`
    (?:本周|目前|当前|暂时?|今[天日]|近期|基本){0,3}(?:无|没有?|未发现|未遇到|没遇到|不存在|尚无)(?:遇到)?(?:明显|重大|特别|其[他它]|任何|什么|较?大|新增?){0,2}的?(?:(?:问题|风险|阻塞|困难|阻碍|卡点|异常)[项点]?[和与及或]?){0,3}(?:_.{0,4}(?:正常|顺利))?
    一切(?:正常|顺利) (?:进展|进度)(?:正常|顺利) 略 空 待定 待补充 同上 .{0,12}(?:空缺|留空)`)}$`,
  'i',
);

/** Unfilled places in a template. */
export const PLACEHOLDER =
  exactly(r`\[[^\]]*\](?:[-_:–]*\[[^\]]*\])* <[^>]*> \{[^}]*\}  .*\{\{.*\}\}.* .*\b[xX]{3,}\b.* .*[\x5f]{4,}.* .*YYYY.MM.*
  
  .*\[(?:your_|insert_|describe_)?(?:name|owner|date|due_date|task|description|person|action|decision)(?:_\d|_here)?\].* lorem_ipsum.* todo 待填写?`);

/** "Task 1", or an aside in brackets: real only if it has a marker of its own. */
export const LIKELY_PLACEHOLDER =
  exactly(r`(?:task|item|action(?:_item)?|blocker|risk|decision|goal|topic|point|note|accomplishment|step)_?(?:\d|one|two|three):?
  (?:任务|事项|问题|工作|计划|风险)_?[\d一二三] \([^)]*\) （[^）]*） #\d`);

/** What a template tells its user. */
export const INSTRUCTION = holding(r`
  ^(?:please_)?(?:list|describe|add|write|enter|insert|put|record|note|summari[sz]e|fill_in|include)\b.{0,80}\b(?:here|below|in_this_section)[.!:)]*$
  ^(?:please_|briefly_)?(?:list|describe|summari[sz]e|outline)_(?:any|your|what|anything)\b ^(?:use|fill_in|fill_out|copy|delete|replace)_this_(?:section|template|line|text)
  ^this_(?:section|template|document|file)_(?:is|should|lists|contains|records) \bfeel_free_to_add\b \badd_your(?:self|_name)\b ^(?:e\.g\.|example:|for_example)
  ^any_(?:additional|other)_(?:notes|comments|items|business|topics)\b ^(?:last_)?(?:updated|edited|modified)(?:_on|:)?_(?:\d+\w{0,2}_[a-z]+,?_\d{4}|[a-z]+_\d+,?_\d{4}|[\d/.-]{6,10})\.?$ ^agenda_for\b ^(?:exported|generated|downloaded|printed|prepared)_(?:from|by|on|at)(?:_\S+){1,6}$ ^导出(?:自|时间|人) ^this_is_a_template ^(?:below|here)(?:'s|_is|_are)\b ^(?:we|i)_(?:do_not|don't)_have_any_(?:tasks|updates|items) ^.{0,4}暂?无(?:更新|进展|新进展).{0,6}$ ^all_notable_changes ^what_(?:did|will|are|have|do)_you\b
  ^(?:这里|此处|本节|本部分|在此|以下)(?:是|为|记录|填写|列出|用于) ^请?(?:在此处?|在这里|在下面|在下方)?(?:填写|列出|罗列|简述|简要描述|简要说明)(?:本周|下周|你|您|后续|遇到|所有|需要)
  ^输入(?:会议|要|议题|待办|本周|下周) 请在(?:此|这里|下面|下方) 并?输入_?@ 并_?@(?:意见|相关|负责|经办) 表示_?[“"「] ^(?:示例|例如?|如)[:：] ^(?:您|你)可以 ^如果您`);

/** Greetings, thanks, the business of the meeting itself, and what chat services announce. */
export const COURTESY = holding(r`
  ^(?:hi|hello|hey|dear|good_(?:morning|afternoon|evening))(?:,?_[\w@]+){0,2}[,.!]?$ ^(?:many_)?thank(?:s|_you)\b(?!_(?:page|e?mail|note|card|screen|letter)) ^welcome(?:_(?:to|back|aboard|everyone|all)\b|_?[,!@]|$) ^答[:：] ^(?:best|kind|warm)(?:_regards|_wishes)?[,.!]?$
  ^(?:regards|cheers|sincerely|congrat\w+|see_you|have_a_(?:good|great|nice)|let_me_know|sent_from_my|unsubscribe)\b
  \bhas_(?:joined|left)_the_(?:channel|group|conversation) \bset_the_channel_(?:topic|purpose|description) \bmeeting_(?:was_)?(?:adjourned|called_to_order|ended|started|closed)
  ^(?:the_|our_)?next_(?:meeting|call)_(?:is|will|on) \b(?:meeting|call)_(?:is|will_be|was)_(?:being_)?recorded \bminutes_(?:\w+_){0,5}approved ^(?:no_)?quorum\b \bquorum_(?:was|is|achieved|reached|met) ^(?:the_)?agenda_(?:was_)?(?:approved|accepted|adopted) ^approved?_(?:the_)?(?:\w+_){0,2}minutes
  \b(?:opened|started|began|closed|ended|chaired|convened|adjourned|joined|left|called)_the_(?:meeting|call|session|stand-?up)\b \bwelcomed_(?:every|all\b|the_) \btook_(?:the_)?(?:minutes|notes|attendance|roll)\b
  \bshar(?:ed?|es|ing)_(?:his|her|their|my|the|a)_screen \b(?:be|is|was|am|running|arrived|joined|joining)_(?:\w+_){0,3}late(?:_to_the_(?:meeting|call)|_today)?[.!]?$(?<!(?:days?|weeks?|months?)_late\W?|(?<!^\w+)_(?:is|was|be|running|arrived)_late\W?) \b(?:dropp?(?:ed|ing)?(?:_off|_out)?|left|leaves?|leaving)_(?:the_call_)?early\b
  \b(?:was|were|is)_(?:on_mute|muted)\b \b(?:started|stopped)_(?:the_)?recording[.!]?$ \b(?:audio|mic|microphone|camera)_(?:issues|trouble|problems)[.!]?$ \bintroduced_(?:him|her|them)sel \b(?:reviewed|went_(?:over|through)|read_out)_the_(?:agenda|minutes) \bround_of_introductions \bran_out_of_time \bsen[dt]s?_(?:his_|her_|their_)?(?:apologies|regrets) \btook_a_(?:\S+_){0,2}break\b
  主持(?:了|本次)?会议 宣布.{0,4}(?:开始|散会) 共享了?屏幕 (?<![推延])(?:迟到|晚到)了?.{0,6}$ 提前(?:离会|退出|离开) 会议于.{2,12}(?:开始|结束) ^散会 (?:会议|例会|周会)已?(?:圆满)?结束 (?:无法|未能?)(?:参加|参会|出席|参与会议) 敬请(?:期待|关注) 感谢(?:您|大家)的(?:关注|支持) 致以.{0,4}感谢 \bstay_tuned\b
  ^(?:大家好|各位|您好|你好|尊敬的|亲爱的|辛苦|祝|此致|敬礼|即请|顺颂|以上[。！]?$|收到[。！]?$) ^(?:再次|非常|特别)?(?:感谢|谢谢) ^欢迎(?!页|界面) ^本邮件 加入了群聊 自我介绍 ^发自我的`);

/** What people tell a channel that is not work. */
export const SMALL_TALK = holding(r`
  \b(?:lunch|coffee|breakfast|dinner|snacks?|pizza|cake|dentist|doctor|gym|errands?|commute|(?:the|my)_(?:lift|elevator|bus|train|plumber)|^running_late|in_traffic|my_(?:kids?|dog|cat|son|daughter|car|bike|keys|desk))\b
  \b(?:brb|afk|omw|ttyl|lol|haha|be_(?:right_)?(?:back|there|late|in_(?:at|by|soon)|offline|away)|back_in_(?:\d|a_)|on_my_way|(?:heading|stepping|logging|signing|popping)_(?:out|home|off|away)|working_from_home|wfh|without_me|joining(?:_now|_late|_in|\W*$))
  \bmy_(?:laptop|computer|machine|phone|wi-?fi|internet|headset|camera|mic|zoom|vpn)\b
  \b(?:(?:take|have|taking|having|took|had)_a_(?:quick_)?look|(?<=^|(?:will|'ll|me|i'm)_)(?:look(?:ing)?(?:_into_(?:it|this|that))?|check(?:ing)?)|will_do|on_it|got_it|get_back_to_you|let_you_know|(?:ping|dm|call|message)_(?:you|him|her|them)|sent_you_\w+_\w+)(?:_(?:now|later|soon|shortly|today|tomorrow|after_\w+|in_a_\w+))?\W*$
  ^(?:i(?:'ll|'ve|'m)?_)?(?:just_|will_)?\w+_(?:it|that|this|them)(?:_now)?\W*$
  吃[个午晚]?饭 外卖 咖啡 奶茶 下班 堵车 电梯 地铁 马上[到来回] 稍等 哈哈 我的?电脑 我(?:先|来|去)?看(?:看|一?下) 晚点[到来]`);

/** A report of work, even if the work is on a lunch menu. */
export const DELIVERED = holding(r`
  \b(?:deployed|shipped|released|merged|launched|fixed|added|implemented)_(?:the|an?|our)_\w+_\w 上线了?.. ..已?(?:上线|发布|合入)`);

/** From here on a mail is someone's earlier mail, or a signature. */
export const MAIL_TAIL =
  holding(r`^--\s*$ ^-{2,}_?(?:original_message|原始邮件|回复的原邮件) ^[\x5f]{10,}$ ^on_.{6,200}wrote:$ ^在.{6,200}写道[:：]$
  ^(?:from|发件人)_?[:：].*@ ^sent_from_my ^get_outlook_for ^发自我的 ^(?:(?:best|kind|warm)_)?regards,?$ ^(?:best|cheers|thanks|sincerely),$ ^此致$`);
