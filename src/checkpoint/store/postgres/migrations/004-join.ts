// Daemons join in turn. Of two that start together, the later then always sees the earlier, and has its folders checked.
export default `
create function stepledger.join(daemon text, lease interval, folders text[]) returns void
language sql as $$
  select pg_advisory_xact_lock(hashtext('stepledger'), hashtext('join'));
  insert into stepledger.daemons (id, expires_at, probes) values (daemon, clock_timestamp() + lease, folders)
  on conflict (id) do update set expires_at = excluded.expires_at;
$$;
`;
