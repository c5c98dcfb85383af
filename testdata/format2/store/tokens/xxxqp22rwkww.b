1
{"id":"xxxqp22rwkww","name":"ci","role":"write","project":"codec","created_at":"2026-12-25T19:59:11.864960851Z","sha256":"9490f441ec25186c8c145f766c8637b9d2fc777df888f2d8b12decdd345522d2"}
ccc40f9c
