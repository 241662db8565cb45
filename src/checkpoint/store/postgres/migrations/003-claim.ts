// With sorting off, the planner walks the queue's index and stops at the limit, whatever its statistics say.
export default `
create function stepledger.claim(daemon text, types text[], wanted integer, passed text[])
returns table (task text, fenced bigint)
language plpgsql set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  candidate record;
  filled text[] := '{}';
  again boolean := true;
begin
  while again and wanted > 0 loop
    again := false;
    for candidate in
      select id, lane, lane_limit from stepledger.tasks
      where runnable and holder is null and type = any (types) and id <> all (passed)
        and (lane is null or lane <> all (filled))
      order by priority desc, created_at, ordinal limit wanted for update skip locked
    loop
      if candidate.lane is not null then
        continue when candidate.lane = any (filled);
        -- Daemons count and take places in turn. One lock for all lanes, so that no two wait for each other.
        perform pg_advisory_xact_lock(hashtext('stepledger'), hashtext('lanes'));
        if candidate.lane_limit <=
          (select count(*) from stepledger.tasks where holder is not null and slot and lane = candidate.lane) then
          filled := filled || candidate.lane;
          again := true;
          continue;
        end if;
      end if;
      update stepledger.tasks set holder = daemon, fence = nextval('stepledger.fences'), turn = 0, slot = true
      where id = candidate.id returning id, fence into task, fenced;
      wanted := wanted - 1;
      return next;
    end loop;
  end loop;
end $$;
`;
