-- Every row of a database that release 1.0.0 has worked on. Never change this file.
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
INSERT INTO public.charges (created_at, amount_cents, reference, account_id, status) VALUES ('2027-01-02 09:14:22.016446+00', 200, '4f1ab127-fdd4-4156-adca-ba52e5ea684c', 'customer', 'captured');
INSERT INTO public.charges (created_at, amount_cents, reference, account_id, status) VALUES ('2027-01-02 09:14:22.078486+00', 5000, '7b4bb3ec-5a41-40fd-b239-d4ff8525aeb6', 'customer', 'declined');
INSERT INTO public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) VALUES (1, '2027.01.02.1', 'idempotency keys', 'SQL', 'runtime/V2027.01.02.1__idempotency_keys.sql', 283928872, 'app', '2027-01-02 09:14:21.146241', 6, true);
INSERT INTO public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) VALUES (2, '2027.01.02.2', 'items and orders', 'SQL', 'V2027.01.02.2__items_and_orders.sql', 1898187355, 'app', '2027-01-02 09:14:21.180237', 14, true);
INSERT INTO public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) VALUES (3, '2027.01.02.3', 'accounts and charges', 'SQL', 'V2027.01.02.3__accounts_and_charges.sql', 214175534, 'app', '2027-01-02 09:14:21.204834', 4, true);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('c80a195f-4151-9080-4c97-a489016293e7', 'bc3b7a1a-36f5-908a-ee1d-71614b24a5ac', '2027-01-02 09:14:21.916333+00', 201, '{"accountId":"customer","amountCents":1000,"balanceCents":1000}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('919ac268-3bdc-5ebc-a293-1cc125d28d66', '5fc4cf4f-20cf-f98a-f11b-522819c1996e', '2027-01-02 09:14:21.934004+00', 422, '{"status":422,"title":"Unprocessable Entity","detail":"There is no item with this itemId.","code":"unknown-item"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('b90b88c7-b259-110d-4dbb-2a0f0da27ade', '36be664e-d34a-7808-80b9-861c9eab8dad', '2027-01-02 09:14:22.016446+00', 201, '{"reference":"4f1ab127-fdd4-4156-adca-ba52e5ea684c","accountId":"customer","amountCents":200,"status":"captured"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('a5a4549b-a07d-a703-d05f-06ab9d962ef4', '39941984-0fcd-627d-6091-ab5a97e4a5b5', '2027-01-02 09:14:22.05556+00', 201, '{"id":"4f1ab127-fdd4-4156-adca-ba52e5ea684c","itemId":"lamp","qty":2,"totalCents":200,"status":"paid","createdAt":"2027-01-02T09:14:21.948191Z"}', '/orders/4f1ab127-fdd4-4156-adca-ba52e5ea684c');
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('6f709cad-9eb4-917a-5db5-0c836180cf07', '75eb963b-94c6-6358-96d0-0f17f369f477', '2027-01-02 09:14:22.078486+00', 402, '{"status":402,"title":"Payment Required","detail":"The account cannot cover this amount.","code":"insufficient-funds"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('e2214018-0bd4-68b8-95ae-30b2ce1b467b', '2e1c5b3a-8cca-d4b8-7e2f-f4af6824f8a9', '2027-01-02 09:14:22.082645+00', 402, '{"status":402,"title":"Payment Required","detail":"The account cannot cover this order.","code":"insufficient-funds","orderId":"7b4bb3ec-5a41-40fd-b239-d4ff8525aeb6"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('6039f2e0-b0bf-93d3-b767-ea77ac9f03a9', '78ff5868-fe97-00e7-2118-896ea8694e7c', NULL, NULL, '{"id":"965f6a40-c056-44cf-9a7b-fbf328580bd6","itemId":"lamp","qty":1,"totalCents":100,"status":"pending","createdAt":"2027-01-02T09:14:22.397092+00:00"}', NULL);
INSERT INTO public.idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ('5c34f560-cdc1-b337-c541-bac2a002ad4c', '408431f8-39ef-1301-7401-926c5e93cf71', NULL, NULL, '{"id":"82842035-7415-4a1d-a7a9-a1c4a03b4ae2","itemId":"lamp","qty":3,"totalCents":300,"status":"pending","createdAt":"2027-01-02T09:14:22.868933+00:00"}', NULL);
INSERT INTO public.items (id, name, description, price_cents, stock) VALUES ('vase', 'Vase', '', 5000, 1);
INSERT INTO public.items (id, name, description, price_cents, stock) VALUES ('lamp', 'Lámpa', '', 100, 4);
INSERT INTO public.orders (id, key_id, created_at, waiting_from, total_cents, qty, owner, item_id, status) VALUES ('4f1ab127-fdd4-4156-adca-ba52e5ea684c', 'a5a4549b-a07d-a703-d05f-06ab9d962ef4', '2027-01-02 09:14:21.948191+00', '2027-01-02 09:14:21.948191+00', 200, 2, 'customer', 'lamp', 'paid');
INSERT INTO public.orders (id, key_id, created_at, waiting_from, total_cents, qty, owner, item_id, status) VALUES ('7b4bb3ec-5a41-40fd-b239-d4ff8525aeb6', 'e2214018-0bd4-68b8-95ae-30b2ce1b467b', '2027-01-02 09:14:22.074249+00', '2027-01-02 09:14:22.074249+00', 5000, 1, 'customer', 'vase', 'declined');
INSERT INTO public.orders (id, key_id, created_at, waiting_from, total_cents, qty, owner, item_id, status) VALUES ('965f6a40-c056-44cf-9a7b-fbf328580bd6', '6039f2e0-b0bf-93d3-b767-ea77ac9f03a9', '2027-01-02 09:14:22.397092+00', '2027-01-02 09:14:22.397092+00', 100, 1, 'customer', 'lamp', 'pending');
INSERT INTO public.orders (id, key_id, created_at, waiting_from, total_cents, qty, owner, item_id, status) VALUES ('82842035-7415-4a1d-a7a9-a1c4a03b4ae2', '5c34f560-cdc1-b337-c541-bac2a002ad4c', '2027-01-02 09:14:22.868933+00', '2027-01-02 09:14:22.868933+00', 300, 3, 'customer', 'lamp', 'pending');
