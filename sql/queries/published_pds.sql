SELECT firm_id, as_of, pd_1y
FROM scores
JOIN (
    SELECT max(id) AS run_id, as_of FROM runs
    WHERE command = 'run' AND as_of < {before} AND distress = {distress}
    GROUP BY as_of
) AS lists USING (run_id)
WHERE firm_id = ANY({firms})
