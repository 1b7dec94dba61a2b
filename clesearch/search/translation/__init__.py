"""From a query to the plan that `psq` and `hybrid` search by."""
