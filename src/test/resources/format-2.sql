-- Every row of a database that release 2.0.0 has worked on. Never change this file.
CREATE TABLE public.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
INSERT INTO public.accounts (id, balance_cents) VALUES ('customer', 800);
INSERT INTO public.charges (created_at, amount_cents, reference, account_id, status) VALUES ('2027-01-04 17:11:47.479605+00', 200, '0b022759-d598-414d-a4f8-487bad4a97be', 'customer', 'captured');
INSERT INTO public.charges (created_at, amount_cents, reference, account_id, status) VALUES ('2027-01-04 17:11:47.510451+00', 5000, '6c6d07d3-3acd-4a8c-9afb-04ba04cecf16', 'customer', 'declined');
INSERT INTO public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) VALUES (1, '2027.01.02.1', 'idempotency keys', 'SQL', 'runtime/V2027.01.02.1__idempotency_keys.sql', 283928872, 'curfew', '2027-01-04 17:11:46.637831', 7, true);
INSERT INTO public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) VALUES (2, '2027.01.02.2', 'items and orders', 'SQL', 'V2027.01.02.2__items_and_orders.sql', 1898187355, 'curfew', '2027-01-04 17:11:46.659457', 12, true);
INSERT INTO public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) VALUES (3, '2027.01.02.3', 'accounts and charges', 'SQL', 'V2027.01.02.3__accounts_and_charges.sql', 214175534, 'curfew', '2027-01-04 17:11:46.678063', 5, true);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('c80a195f-4151-9080-4c97-a489016293e7', 'bc3b7a1a-36f5-908a-ee1d-71614b24a5ac', '2027-01-04 17:11:47.389923+00', 201, '{"accountId":"customer","amountCents":1000,"balanceCents":1000}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('919ac268-3bdc-5ebc-a293-1cc125d28d66', '5fc4cf4f-20cf-f98a-f11b-522819c1996e', '2027-01-04 17:11:47.404175+00', 422, '{"status":422,"title":"Unprocessable Entity","detail":"There is no item with this itemId.","code":"unknown-item"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('ef35e2ab-b78d-1504-86b4-c194115f1f96', 'a4bd3b2b-d96c-b185-e10f-bd8336ce7a8f', '2027-01-04 17:11:47.479605+00', 201, '{"reference":"0b022759-d598-414d-a4f8-487bad4a97be","accountId":"customer","amountCents":200,"status":"captured"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('a5a4549b-a07d-a703-d05f-06ab9d962ef4', '39941984-0fcd-627d-6091-ab5a97e4a5b5', '2027-01-04 17:11:47.493807+00', 201, '{"id":"0b022759-d598-414d-a4f8-487bad4a97be","itemId":"lamp","qty":2,"totalCents":200,"status":"paid","createdAt":"2027-01-04T17:11:47.411015Z"}', '/orders/0b022759-d598-414d-a4f8-487bad4a97be');
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('79821a0b-46e1-87a7-ae44-a6b60a7f51a4', '60221d29-3bbc-83f8-40a6-ec5a91bb7e37', '2027-01-04 17:11:47.510451+00', 402, '{"status":402,"title":"Payment Required","detail":"The account cannot cover this amount.","code":"insufficient-funds"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('e2214018-0bd4-68b8-95ae-30b2ce1b467b', '2e1c5b3a-8cca-d4b8-7e2f-f4af6824f8a9', '2027-01-04 17:11:47.513699+00', 402, '{"status":402,"title":"Payment Required","detail":"The account cannot cover this order.","code":"insufficient-funds","orderId":"6c6d07d3-3acd-4a8c-9afb-04ba04cecf16"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('6039f2e0-b0bf-93d3-b767-ea77ac9f03a9', '78ff5868-fe97-00e7-2118-896ea8694e7c', NULL, NULL, '{"id":"432ea3ce-2202-42dc-ad56-1602d5bbb9c8","itemId":"lamp","qty":1,"totalCents":100,"status":"pending","createdAt":"2027-01-04T17:11:49.909931+00:00"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('5c34f560-cdc1-b337-c541-bac2a002ad4c', '408431f8-39ef-1301-7401-926c5e93cf71', NULL, NULL, '{"id":"2568621d-0653-4159-8807-79cf528962b0","itemId":"lamp","qty":3,"totalCents":300,"status":"pending","createdAt":"2027-01-04T17:11:50.221585+00:00"}', NULL);
INSERT INTO public.items (id, name, description, price_cents, stock) VALUES ('vase', 'Vase', '', 5000, 1);
INSERT INTO public.items (id, name, description, price_cents, stock) VALUES ('lamp', 'Lámpa', '', 100, 4);
INSERT INTO public.orders (id, key_id, created_at, waiting_from, total_cents, qty, owner, item_id, status) VALUES ('0b022759-d598-414d-a4f8-487bad4a97be', 'a5a4549b-a07d-a703-d05f-06ab9d962ef4', '2027-01-04 17:11:47.411015+00', '2027-01-04 17:11:47.411015+00', 200, 2, 'customer', 'lamp', 'paid');
INSERT INTO public.orders (id, key_id, created_at, waiting_from, total_cents, qty, owner, item_id, status) VALUES ('6c6d07d3-3acd-4a8c-9afb-04ba04cecf16', 'e2214018-0bd4-68b8-95ae-30b2ce1b467b', '2027-01-04 17:11:47.502496+00', '2027-01-04 17:11:47.502496+00', 5000, 1, 'customer', 'vase', 'declined');
INSERT INTO public.orders (id, key_id, created_at, waiting_from, total_cents, qty, owner, item_id, status) VALUES ('432ea3ce-2202-42dc-ad56-1602d5bbb9c8', '6039f2e0-b0bf-93d3-b767-ea77ac9f03a9', '2027-01-04 17:11:49.909931+00', '2027-01-04 17:11:49.909931+00', 100, 1, 'customer', 'lamp', 'pending');
INSERT INTO public.orders (id, key_id, created_at, waiting_from, total_cents, qty, owner, item_id, status) VALUES ('2568621d-0653-4159-8807-79cf528962b0', '5c34f560-cdc1-b337-c541-bac2a002ad4c', '2027-01-04 17:11:50.221585+00', '2027-01-04 17:11:50.221585+00', 300, 3, 'customer', 'lamp', 'pending');
