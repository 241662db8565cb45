import { wordsOf } from './pattern.ts';

const SURNAMES =
  '王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严欧莫孔常汤康易乔赖文施洪辛柯庄温丘窦桑倪俞章鲁葛伍牟殷颜耿牛温芦季聂翟岳申欧阳梅童凌毕裴霍涂苗谷盛曲翁冉骆蓝游靳柴甘祁喻阮卜宁穆柳齐祝邢樊兰詹符纪舒屈鲍焦尤冷卓闵瞿戚褚娄窦岑党费卫席邬柏隋';

export const CHINESE_NAME = `(?:[小老阿][\u4e00-\u9fff]|[${SURNAMES}][\u4e00-\u9fff]{1,2})`;

/** Capitalised words, and Chinese words that open with a surname, which are things and not people. */
export const NOT_A_NAME = wordsOf(
  String.raw`\w{3,}(?:tion|ment|ance|ity|ure|ogy|ics|ware|board|flow|base|line|ops|ing|sion|ness)s?
    \w{3,}[^aeiousy\W]s (?:back|front)[-_]?end (?:feat|featur|fix|issu|releas|servic|updat|not|pag|packag|invoic|chang|sal|cor|rul)e?s?
    \w+n't let's the an? this that these those it we i he she they me you all every\w* some\w* no not none and or but also then now here there what who how why when
    mobile web website site app api sdk ui ux qa ci cd ios android infra platform product project design data server client search auth login checkout
    support legal team group budget cloud network test bug build deploy launch email content growth research review report plan goal demo docs? code
    question answer idea result example problem reason topic task item link status summary overview reminder warning important breaking new old other
    option proposal phase step part week sprint day version chore style refactor perf admin tech system user customer vendor community event office
    (?:mon|tues|wednes|thurs|fri|satur|sun)day today tomorrow yesterday general misc total time date work export import gateway portal engine tool model
    dev prod hr pr rfc roadmap policy strategy process storage cache schedule migrate need needs want wants going plans back up how nice good hard easy
    hi hello hey dear thanks cheers best regards sincerely got went came had have has was were been able unable due thank glad happy sure ready forum
    branch commit repo newsletter blog social media video audio image map chat mail calendar wiki help legacy beta alpha core shared common login signup profile account
    order cart sales brand press board staff volunteer partner contract price cost revenue traffic metric alert backup cluster queue job script editor
    sync upload download printer device hardware paper thesis draft survey study course exam poster talk workshop travel lunch break holiday
    kafka spark flink hadoop hive airflow kubernetes helm terraform ansible grafana prometheus sentry datadog elastic\w* mongo\w* nginx apache
    node vue angular svelte django flask rails spring flutter swift kotlin golang webpack vite gradle maven electron unity azure firebase supabase
    vercel heroku netlify cloudflare figma notion linear trello asana confluence discord zoom twitter salesforce shopify okta oracle snowflake
    chrome firefox safari ubuntu debian fedora cypress playwright selenium storybook tailwind gitlab bitbucket apple microsoft amazon
    semester term quarter fall winter intent way effort nothing request attempt desire proposed due where unlikely likely free
 database backlog pipeline cleanup setup bugfix hotfix rollout feedback outcome update tip fact caveat aside bonus pro con interface schema
    endpoint module library framework plugin package parser compiler runtime kernel driver dashboard form menu layout theme table index
    finance people staging prototype logo slide poster sponsor grant vote charter process scope risk impact approach input output
    github slack jira docker linux windows python rust java react postgres redis stripe google next last first second final open main key quick`,
  '方[案法式向面] 文[档件章案本字] 任务 周[报会期末一二三四五六日] 高[级效优可性并] 程[序度] 常[规见用] 金[额融] 白[名皮] 万一 于是 余额 何时 向[量导] 小[组结程时红] 老[师板版] 阿里 段落 付[款费] 马上 许可 范围 章节 施工 温度 严[重格] 陆续 顾客 易用 [组部端会器库表率化性]$',
);
