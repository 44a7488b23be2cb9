ALTER TABLE sessions ADD COLUMN effort TEXT; -- how hard its model reasons; NULL leaves it to the provider
-- JSON: the usage of the requests that left no message, such as a reply that was cut
ALTER TABLE sessions ADD COLUMN unanswered_usage TEXT NOT NULL DEFAULT '[]';
