// JSON is kept as text, because jsonb refuses NUL and half an emoji, and reorders keys.
export default `
-- One lease a daemon, however many tasks it holds. Deleting the row frees them all.
create table stepledger.daemons (
  id text primary key,
  ordinal bigint generated always as identity,
  expires_at timestamptz not null,
  info text,
  -- The folders in which it left a file for earlier daemons to find. Null if it runs no tasks.
  probes text[],
  -- Those where they found none. Null until one has looked.
  unshared text[]
);

-- Shared by all tasks, so that one which is deleted and made again cannot meet an old number.
create sequence stepledger.fences;

create table stepledger.tasks (
  id text collate "C" primary key,
  ordinal bigint generated always as identity,
  -- Of its last commit.
  seq integer not null,
  holder text references stepledger.daemons on delete set null,
  -- Goes up with every hold, so that an earlier holder's writes match no row.
  fence bigint not null default 0,
  -- Counts the saves of this hold, so that one which was given up on cannot land after a later one.
  turn integer not null default 0,
  -- Whether this hold takes a place in its lane.
  slot boolean not null default false,
  damage text,
  type text not null,
  schedule text,
  parent text,
  priority integer not null,
  created_at text collate "C" not null,
  updated_at text collate "C" not null,
  phase text not null,
  health text not null,
  attention boolean not null,
  goal text not null,
  runnable boolean not null,
  -- 0 while the snapshot is behind the journal.
  due_at double precision,
  lane text,
  lane_limit double precision,
  code text not null,
  head text not null
) with (fillfactor = 70);

-- The partial indexes leave finished tasks out, so scheduling costs the same however many there are.
create index tasks_claimable on stepledger.tasks (priority desc, created_at, ordinal) where runnable and holder is null;
create index tasks_due on stepledger.tasks (due_at) where due_at is not null and holder is null;
create index tasks_held on stepledger.tasks (holder) where holder is not null;
create index tasks_attention on stepledger.tasks (updated_at, id) where attention;
create index tasks_newest on stepledger.tasks (created_at, id);
create index tasks_phase on stepledger.tasks (phase, created_at, id);
create index tasks_schedule on stepledger.tasks (schedule, created_at, id) where schedule is not null;
create index tasks_parent on stepledger.tasks (parent) where parent is not null;

create table stepledger.commits (
  task text collate "C" not null,
  seq integer not null,
  body text not null,
  primary key (task, seq)
);

-- The commits of damaged tasks that were deleted.
create table stepledger.set_aside (
  task text not null,
  seq integer not null,
  body text not null,
  removed_at timestamptz not null default now()
);

-- What state.json should hold. Apart from tasks, whose row is copied at every commit.
create table stepledger.ledgers (
  task text collate "C" primary key,
  snapshot text not null
);

create table stepledger.entries (
  space text not null,
  digest text not null,
  key text not null,
  value text not null,
  version integer not null,
  -- Lets a put whose reply was lost recognise its own work.
  writer text not null,
  primary key (space, digest)
);

-- Actions on their way to a task's holder. A row goes when either daemon does.
create table stepledger.requests (
  id text primary key,
  task text not null,
  sender text not null references stepledger.daemons on delete cascade,
  target text not null references stepledger.daemons on delete cascade,
  request text not null,
  answer text
);
`;
