CREATE TABLE shows (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  capacity integer NOT NULL,
  on_sale boolean NOT NULL DEFAULT true
);

CREATE TABLE bookings (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  show_id uuid NOT NULL REFERENCES shows,
  customer text NOT NULL,
  status text NOT NULL DEFAULT 'booked',
  barcode text
);

CREATE TABLE seats (
  show_id uuid NOT NULL REFERENCES shows,
  seat integer NOT NULL,
  booking_id uuid NOT NULL REFERENCES bookings,
  PRIMARY KEY (show_id, seat)
);
