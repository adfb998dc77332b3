"""The service's tables and rules.

The database:       tables, columns, database, schema, storage, backup
Who may do what:    access, sign_ins, people, courses, anonymity
An assignment:      assignments, changes, rules, terms, times, teams, allowances, agenda
Handing in:         admission, inspection, submissions
Jobs:               queue, leases, broker, status
Report to score:    results, tally, outcomes, lateness, reckoning, standings, audit
Marking:            tasks, marking, regrade_requests, regrades
A class's results:  scores, overview, likeness, exports

A function that takes an `Actor` checks that actor's rights. One that takes a `Session` leaves the commit
to its caller, who rings the broker afterwards.

A statement that every submission meets is built once, with parameters: building it costs more than running it.
"""
