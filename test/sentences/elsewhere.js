// English in src/ that never reaches the page as a sentence. By path: `true` for all of it, or a pattern, in which a
// literal's values read as "…".
export const ELSEWHERE = {
  // Other surfaces. The page's own words are held to both languages by their type.
  '{cli,sentences,testing,web}/**': true,
  'connect.ts': true,
  'http/mcp/*': true,
  'http/links/{page,words}.ts': true,
  'http/links/{form,routes}.ts': /^(?!Expected|answer link|event URL)/,
  'http/{brief,codes,counters,metrics,openapi,page,port}.ts': true,
  'channels/notices/{outbox,sender}.ts': true,
  'daemon/{daemon-api,log,scheduler,settings,task-handle}.ts': true,
  'model/check.ts': true,
  'http/hooks/senders.ts': true,
  'http/hooks/route.ts': /^(?!hook …)/,
  'trackers/{git-host.ts,mirror/*}': true,
  'checkpoint/store/{transfer,transfer-file}.ts': true,
  'checkpoint/store/file/{database-home,liveness,lock,offline}.ts': true,
  'checkpoint/store/postgres/{migrations/*,migrate.ts,take-home.ts,url.ts}': true,

  'http/access.ts': /^(Set )?STEPLEDGER_TOKEN|^Listening/,
  'http/{file,schedule,task}-routes.ts':
    /^(sandbox;|List the (files|copies)|Get a|Write a|Start a|A task type|Runs of|Children|Ids|Words)/,
  'channels/notices/wording.ts': /^(?!The config)/,
  'checkpoint/ledger/votes.ts': /^Only/,
  'checkpoint/store/placeholder-head.ts': /stepledger delete/,
  'daemon/start-daemon.ts': /createDaemon/,
  'runner/load-types.ts': /Require stack|`tasks` option/,
  'steps/views/action-table.ts': /^--/,
  'tasks/agent/sandbox.ts': /bubblewrap|bwrap|^it ended/,
  'tasks/yaml/schema.ts': /^A stepledger task/,

  // Logs, which stay as they were written.
  'base/{outlet,trace}.ts': true,
  'steps/{calls/attempt-log,evidence/revalidate,run/evidence-check}.ts':
    /left out here|^redoing|^Resuming|left to do|^going on/,
  'steps/{calls/attempt,run/failure,run/timers}.ts': /left an error|trying again|whether to wake/,
  '{runner/pin,tasks/yaml/index}.ts': /passed over|^throw/,

  // Not sentences: SQL, scripts, headers and names of states.
  'checkpoint/store/postgres/*':
    /^\s*(select|insert|update|delete|with|listen|from) |\$\d|^… milli|^\(?strpos|^phase in|^id like|--lease|^Upkeep/,
  'checkpoint/store/{durable,head-index}.ts': /^ENOSPC|^\w+ …?$/,
  'base/{errors,launch}.ts': /^\[object|^trap '' PIPE; mkfifo/,
  'channels/post.ts': /^Basic/,
  '{daemon/shutdown,daemon/runners/pool,runner/messages}.ts': /^backing off|^No code has/,
  'runner/modules.ts': true,
  'tasks/weekly-report/{apart/child,sources/files/decode,sources/files/docx}.ts': true,

  // What a model reads.
  'mcp/connection.ts': /shown as text|^SSE/,
  'tasks/weekly-report/with-model/*': /^You /,
  'tasks/agent/{budget,fork,model-call,recovery}.ts':
    /^no call|This same call|^This task goes|^The goal|^You|^material to|^Make any/,
  'tasks/agent/{round,tool,repository/index}.ts': /^They are|^Invalid arg|The whole output|^A person|of its own/,
  'tasks/agent/tools/commands.ts': /^(?!There is no sandbox)/,
  'tasks/agent/{context/*,prompt.ts,steering.ts,turn.ts,workspace.ts}': true,
  'tasks/agent/tools/{read,steer,write}.ts': true,

  // A report is written in its own language, and its rules are lists of words.
  'tasks/weekly-report/steps/compose.ts': /^… to check/,
  'tasks/weekly-report/{page/html.ts,ranking/*,topics/*,words/*}': true,
  'tasks/weekly-report/sources/{adapters,dates,prose,words}/*': true,
};
