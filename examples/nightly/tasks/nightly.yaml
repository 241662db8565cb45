goal: Load the day's orders of $INPUT_REGION
input:
  region: { default: eu, description: Which export to load }
schedule: { cron: "0 2 * * *", timezone: Europe/Berlin }
stallAfter: 10m
env:
  ORDERS: out/$STEPLEDGER_TASK/orders.csv
steps:
  - name: fetch
    run: cp -- "exports/$INPUT_REGION.csv" "$ORDERS"
    reads: exports/$INPUT_REGION.csv
    makes: $ORDERS
    repeatable: true
    retries: 3
  - name: count
    run: tail -n +2 "$ORDERS" | wc -l
    reads: $ORDERS
    repeatable: true
  - name: ok
    ask: Load $RESULT_COUNT orders?
    reads: $ORDERS
  # It prints its key, which marks the rows, so that the undo can find them.
  - name: load
    if: ok
    run: |
      psql "$SHOP_DATABASE" -Xq1 -v ON_ERROR_STOP=1 -v key="$STEPLEDGER_KEY" -f load.sql < "$ORDERS"
      echo "$STEPLEDGER_KEY"
    undo: psql "$SHOP_DATABASE" -Xq -v ON_ERROR_STOP=1 -v key="$RESULT" -f unload.sql
  - name: check
    if: ok
    run: |
      bad=$(psql "$SHOP_DATABASE" -XAtc 'select count(*) from orders where total < 0')
      [ "$bad" = 0 ] || { echo "Orders with a negative total: $bad" >&2; exit 1; }
      psql "$SHOP_DATABASE" -XAtc 'select count(*) from orders'
    repeatable: true
undoOn: [cancel, failure]
