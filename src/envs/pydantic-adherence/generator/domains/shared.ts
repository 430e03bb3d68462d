/** Models that any domain may use. */
export const SHARED_MODEL_TABLES = `
Address PostalAddress StreetAddress
  text street 14 Harbour Road, 220 Linden Avenue, 7 Mill Lane; text city Portland, Leipzig, Utrecht, Halifax
  postcode postal_code; iso country countries
Contact ContactPerson ContactDetails
  person full_name; text job_title Coordinator, Office Manager, Director; enum preferred_language en de fr es pt
  reach email phone
CardPayment: luhn card_number 16; person cardholder; int expiry_month 1 12; enum card_network visa mastercard amex jcb
BankTransfer: code transfer_reference TRF; text bank_name Harbor Savings, Union Mutual, Alpine Bank; weekday value_date
Voucher GiftVoucher: code voucher_code GV; money face_value 200; date valid_until
`;
