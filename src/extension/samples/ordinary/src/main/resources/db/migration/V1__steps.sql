CREATE TABLE steps (name text NOT NULL);
