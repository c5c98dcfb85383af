2
{"id":"ls3nprro4jq7","name":"gone","role":"read","project":"codec","created_at":"2026-12-25T19:59:11.950840249Z","revoked_at":"2026-12-25T19:59:12.023322235Z"}
a2d630db
