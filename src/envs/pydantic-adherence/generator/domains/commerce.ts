export const COMMERCE_DOMAINS = {
  freight: `
FreightShipment CargoConsignment FreightBooking
  code shipment_id SHP; enum service_level economy standard express overnight; money declared_value 40000
  enum incoterm exw fob cif dap ddp; url tracking_url; flag is_insured; ref customer_reference
  many parcels Parcel; many legs RouteLeg; one destination Address; one consignee Contact
  dates pickup_date delivery_date 30; when status booked,in_transit,held hold_reason Customs inspection, Unpaid duties
  budget parcels weight_kg 400 max_payload_kg; sequence legs leg_number; unique parcels
  sum total_charge 3000 base_rate fuel_surcharge
Parcel CargoUnit ShippingUnit
  code parcel_id PCL; size dimensions_cm 3 120; text contents Machine parts, Ceramic tiles, Cotton shirts
  tags handling fragile keep_dry this_side_up refrigerated; enum packaging_type carton crate pallet drum
RouteLeg TransportLeg
  text carrier Baltic Lines, Redwood Haulage, Skyway Cargo; enum transport_mode road rail sea air
  float distance_km 0 4000; point handover_point; moments departs_at arrives_at`,

  invoicing: `
Invoice SalesInvoice CustomerInvoice
  code invoice_number INV; iso currency currencies; enum payment_terms prepaid net_15 net_30 net_60; email billing_email
  ref purchase_order; flag reverse_charge; url payment_link
  many lines InvoiceLine; many installments Installment; one billing_address Address
  union payment CardPayment BankTransfer Voucher
  dates issue_date due_date 45; sum amount_due 9000 subtotal tax_amount -discount; sequence lines line_number
  when status draft,sent,void void_reason Issued twice, Wrong customer; weights installments percent_due; unique lines
InvoiceLine LineItem BilledItem
  code sku SKU; text description Toner cartridge, On-site support, Cable kit; enum tax_category standard reduced exempt
  enum billing_unit piece hour box licence; product line_total quantity 20 unit_price 300
Installment PaymentMilestone
  text label Deposit, On delivery, Final payment; weekday payable_on; flag is_settled; int grace_days 0 30`,

  retail: `
ProductListing CatalogProduct StoreListing
  ean barcode; text title Trail Running Jacket, Cast Iron Skillet, Linen Duvet Cover; url image_url
  enum item_condition new refurbished used open_box; tags sales_channels web app marketplace outlet; flag ships_free
  many variants ProductVariant; many reviews CustomerReview; one seller Seller
  sum sale_price 400 list_price -markdown; dates available_from available_until 180; unique variants
  sole variants is_default; when status draft,live,discontinued discontinued_on; links reviews variant_sku variants
ProductVariant ProductOption
  code sku VAR; text colour Forest green, Charcoal, Sand; enum size_label xs s m l xl; float weight_kg 0 30
  size package_cm 3 60; within reserved_units units_in_stock 500
CustomerReview BuyerReview
  person reviewer; int stars 1 5; date posted_on; flag verified_purchase; within helpful_votes total_votes 200
Seller Merchant
  text store_name Northgate Supply, Fern and Finch, Copper Goods; url storefront_url; float rating 1 5
  one return_address Address; reach support_email support_phone`,

  investing: `
InvestmentPortfolio ManagedPortfolio ClientPortfolio
  luhn account_number 10; iso base_currency currencies; enum risk_profile cautious balanced growth aggressive
  person adviser; float management_fee_percent 0 3; weekday valuation_date; flag reinvests_dividends
  many holdings Holding; many orders TradeOrder; one owner Contact
  weights holdings target_percent; shares regional_mix americas europe asia africa; unique holdings
  total holdings market_value 50000 total_value; links orders ticker holdings; dates opened_on next_review 365
Holding Position
  text ticker NRTH, ACMX, BLUW, VOLT; enum asset_class equity bond commodity property cash; int units_held 1 5000
  float dividend_yield 0 12; date acquired_on; tags screens esg income small_cap hedged
TradeOrder BrokerOrder
  uuid order_id; enum order_side buy sell short cover; moment placed_at; step lot_size 10 1000
  product order_value quantity 100 limit_price 400; when state open,filled,rejected rejection_note Market closed, No funds`,

  lending: `
LoanApplication MortgageApplication CreditApplication
  code application_id LN; step term_months 12 180; float annual_rate_percent 1 19; iso currency currencies
  enum loan_purpose purchase refinance renovation consolidation; flag has_fixed_rate; moment submitted_at
  many applicants Applicant; many collateral CollateralAsset; one property_address Address
  sum amount_financed 400000 purchase_price closing_costs -down_payment; sole applicants is_primary
  weights applicants liability_percent; total collateral appraised_value 90000 total_collateral
  when decision pending,approved,declined decline_reason Income not verified, Debt ratio too high
  dates offer_date offer_expiry 60
Applicant Borrower
  person legal_name; money annual_income 150000; enum employment_type salaried self_employed retired student
  int dependants 0 8; one home_address Address; reach email mobile; within accounts_in_arrears open_accounts 12
CollateralAsset PledgedAsset
  code asset_ref COL; enum asset_type vehicle real_estate deposit securities; date appraised_on; flag has_lien`,

  insurance: `
InsuranceClaim LossClaim PolicyClaim
  code claim_number CLM; luhn policy_number 12; enum peril fire flood theft storm collision; flag police_notified
  text summary Burst pipe in the kitchen, Hail damage to the roof, Garage break-in; point incident_location
  many losses LossItem; many documents Evidence; one claimant Contact; union payout BankTransfer CardPayment
  dates incident_date reported_date 30; sum settlement 20000 assessed_loss -deductible; unique losses
  total losses claimed_amount 4000 total_claimed; links documents loss_ref losses
  shares fault_split insured third_party contractor; when status open,settled,denied denial_reason Policy lapsed, Not covered
LossItem DamagedItem
  code item_ref ITM; text description Oak flooring, Laptop, Garden shed; int age_years 0 40
  enum damage_level cosmetic repairable destroyed missing; dates purchased_on inspected_on 900
Evidence SupportingDocument
  uuid document_id; url file_url; enum document_type photo receipt estimate statement; int page_count 1 60`,

  payroll: `
PayrollRun PayrollBatch SalaryRun
  code run_id PR; iso currency currencies; enum pay_frequency weekly biweekly monthly quarterly; weekday pay_date
  email approver_email; flag is_off_cycle; ref ledger_reference
  many payslips Payslip; one employer Employer; one administrator Contact
  dates period_start period_end 31; unique payslips; total payslips employer_cost 9000 total_cost
  shares cost_centres sales engineering support operations; when status draft,approved,paid paid_on
Payslip EmployeePay
  code employee_id EMP; person employee_name; enum contract_type full_time part_time temporary intern
  counts leave_days 10 vacation sick parental unpaid; one mailing_address Address
  sum net_pay 8000 gross_pay bonus -pension; within overtime_hours hours_worked 180
Employer Company
  text legal_name Larkspur Foods Ltd, Ironwood Tools Inc, Meridian Labs; luhn tax_number 9; iso country countries
  int headcount 1 900`,

  subscriptions: `
Subscription SaasSubscription WorkspacePlan
  uuid subscription_id; enum plan_tier starter team business enterprise; limit api_calls_per_day 50000 unlimited
  flag auto_renew; url webhook_url; counts quotas 500 projects dashboards exports; tags features sso audit_log backups sla
  many members Member; many add_ons AddOn; union payment_method CardPayment BankTransfer Voucher
  dates current_period_start current_period_end 365; within seats_used seats_purchased 200; unique members
  sole members is_owner; total add_ons monthly_price 90 add_on_total
  when status trialing,active,cancelled cancellation_reason Too expensive, Project ended
Member WorkspaceUser
  email login; person display_name; enum access_level viewer editor admin billing; moment last_seen_at; flag uses_mfa
AddOn PlanExtra
  text name Extra storage, Priority support, Custom domain; int quantity 1 25; dates trial_start trial_end 30`,

  property: `
LeaseAgreement RentalContract TenancyAgreement
  code lease_id LSE; enum unit_type studio apartment townhouse cottage; float floor_area_sqm 15 200; flag pets_allowed
  int rent_due_day 1 15; tags utilities_included water heating internet electricity; step notice_days 30 90
  many tenants Tenant; many rooms Room; one premises Address; one landlord Contact
  dates move_in_date move_out_date 365; sum monthly_total 3000 base_rent service_charge parking_fee
  weights tenants rent_share; pointer tenants lead_tenant; unique rooms; within occupants max_occupants 8
Tenant Leaseholder
  person name; flag has_guarantor; money monthly_income 7000; one previous_address Address; reach email phone
Room InspectedRoom
  text label Kitchen, Main bedroom, Bathroom, Study; size dimensions_cm 2 600; int window_count 0 6
  when condition good,worn,damaged damage_note Cracked tile, Stained carpet`,
};
