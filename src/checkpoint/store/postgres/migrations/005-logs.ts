export default `
create table stepledger.logs (
  task text collate "C" not null references stepledger.tasks on delete cascade,
  part bigint generated always as identity,
  -- Set on what an attempt wrote past the head of its log, of which only the latest slices stay.
  tail text,
  slice integer,
  body text not null,
  primary key (task, part)
);

create index logs_tail on stepledger.logs (task, tail, slice) where tail is not null;
`;
