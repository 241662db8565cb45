// A function, so that many tasks' writes share one round trip and one sync. Its plans are kept for a connection's
// life, so they must not be those that suited an empty table: hence no sequential scans, and "is not distinct from"
// on the holder, which leaves the primary key as the only index that fits.
export default `
create function stepledger.write(daemon text, writes jsonb, resent boolean) returns text[]
language plpgsql set enable_seqscan = off set jit = off as $$
declare
  w record;
  s stepledger.tasks;
  outcome text;
  outcomes text[] := '{}';
begin
  for w in select * from jsonb_to_recordset(writes)
    as (kind text, id text, fence bigint, turn integer, seq integer, body text, later text[], columns jsonb, snapshot text)
  loop
    outcome := 'ok';
    if w.columns is not null then
      s := jsonb_populate_record(null::stepledger.tasks, w.columns);
    end if;

    case w.kind
    when 'save' then
      -- The fence is checked by the update that takes the row's lock, so no takeover can come between.
      if w.body is not null then
        update stepledger.tasks set seq = w.seq, turn = w.turn, due_at = case when w.columns is null then 0 else due_at end
        where id = w.id and holder is not distinct from daemon and fence = w.fence and turn <= w.turn and seq = w.seq - 1;
      end if;
      if w.body is not null and found then
        insert into stepledger.commits values (w.id, w.seq, w.body);
      else
        -- No commit, or one that an earlier try stored.
        update stepledger.tasks set turn = w.turn
        where id = w.id and holder is not distinct from daemon and fence = w.fence and turn <= w.turn;
        if not found then
          outcome := 'lost';
        elsif w.body is not null
          and not exists (select from stepledger.commits where task = w.id and seq = w.seq and body = w.body) then
          outcome := 'out of order';
        end if;
      end if;
      if outcome = 'ok' and w.columns is not null then
        update stepledger.tasks set
          (priority, updated_at, phase, health, attention, goal, runnable, due_at, lane, lane_limit, code, head, damage) =
          (s.priority, s.updated_at, s.phase, s.health, s.attention, s.goal, s.runnable, s.due_at, s.lane, s.lane_limit,
           s.code, s.head, null)
        where id = w.id;
        update stepledger.ledgers set snapshot = w.snapshot where task = w.id;
      end if;

    when 'create' then
      insert into stepledger.tasks
        (id, seq, type, schedule, parent, priority, created_at, updated_at, phase, health, attention, goal, runnable,
         due_at, lane, lane_limit, code, head)
      values
        (w.id, 1 + cardinality(w.later), s.type, s.schedule, s.parent, s.priority, s.created_at, s.updated_at, s.phase,
         s.health, s.attention, s.goal, s.runnable, s.due_at, s.lane, s.lane_limit, s.code, s.head)
      on conflict (id) do nothing;
      if found then
        insert into stepledger.commits select w.id, n, body from unnest(w.body || w.later) with ordinality as c (body, n);
        insert into stepledger.ledgers values (w.id, w.snapshot);
      elsif not (resent and exists (select from stepledger.commits where task = w.id and seq = 1 and body = w.body)) then
        outcome := 'taken';
      end if;

    when 'hold' then
      update stepledger.tasks set holder = daemon, fence = nextval('stepledger.fences'), turn = 0, slot = false
      where id = w.id and holder is null returning fence::text into outcome;
      if not found then
        outcome := case when exists (select from stepledger.tasks where id = w.id) then 'held' else 'missing' end;
      end if;

    when 'release' then
      update stepledger.tasks set holder = null where id = w.id and holder is not distinct from daemon and fence = w.fence;
      if not found then
        outcome := 'lost';
      end if;

    when 'remove' then
      delete from stepledger.tasks where id = w.id and holder is not distinct from daemon and fence = w.fence
      returning * into s;
      if found then
        if s.damage is not null then
          insert into stepledger.set_aside select task, seq, body from stepledger.commits where task = w.id;
        end if;
        delete from stepledger.commits where task = w.id;
        delete from stepledger.ledgers where task = w.id;
      elsif exists (select from stepledger.tasks where id = w.id) then
        outcome := 'lost';
      end if;
    end case;
    outcomes := outcomes || outcome;
  end loop;
  return outcomes;
end $$;
`;
