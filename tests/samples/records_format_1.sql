PRAGMA user_version = 1;
CREATE TABLE learners (id TEXT PRIMARY KEY, choices TEXT NOT NULL);
INSERT INTO learners VALUES (
  'af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf',
  '{"stand":"practice","rules":{"practice":{"first":30,"species":[],"plots":["1"],"drop_dead":true,"min_visits":5,"dropped":["SIM-1-003"]}},"beliefs":{"tape_error":0.5},"settings":{"gompertz":{"seed":8438338,"chains":4,"warmup":1000,"draws":250,"target_acceptance":0.8,"max_depth":10}},"focus":"SIM-1-022","show_truth":true,"guesses":{"clean_sampler":"No"}}'
);
