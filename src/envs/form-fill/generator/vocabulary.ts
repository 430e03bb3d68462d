// The word lists for profile values. Toponyms are invented compounds that refer to no real town or street.

function splitList(text: string, separator: string | RegExp = /\s+/): string[] {
  return text.trim().split(separator);
}

const COMMA_PATTERN = /,\s+/;

export const GIVEN_NAMES = splitList(`
  Aaliyah Aarav Abdul Abigail Ada Adaeze Adam Aditi Adrián Agnieszka Ahmed Aiko Aisha Akira Alan Alejandro Alexandra
  Alice Álvaro Amélie Amina Amir Ana Ananya Anders André Andrea Angela Anika Anneliese Anthony Antoine Arjun Arthur
  Asha Astrid Aurélie Ayşe Babak Barbara Bartholomew Beatriz Benjamin Bernadette Bianca Bilal Björn Blessing Bogdan
  Brandon Brian Bridget Bruno Caleb Camila Carlos Carmen Caroline Cecilia Céline Charles Charlotte Chen Chiara Chidi
  Chloé Christopher Claire Claudia Colin Connor Cristina Dalia Damian Daniel Daria David Deborah Deepak Denise Derek
  Diana Diego Divya Dominic Donna Dorothy Dylan Edward Efua Eleanor Elif Elijah Elizabeth Élodie Emeka Emily Emma Enrique
  Eric Esther Ethan Eva Evelyn Fabian Farah Fatima Felix Fernanda Fiona Florence Francesca François Frederick Freya
  Gabriel Gareth Genevieve George Giovanni Gloria Gonzalo Gregory Greta Günther Gustavo Hamza Hana Hannah Harper Haruto
  Hassan Heather Héctor Helen Henrik Henry Hugo Ian Ibrahim Ilse Imani Inés Irene Isaac Isabella Ismail Ivan Jacob
  Jacqueline Jakub James Jasmine Javier Jennifer Jeremy Jessica Jiho Jin Joanna João Jonathan Jorge José Josephine Joshua
  Juan Judith Julia Jürgen Kai Kamal Karen Katarzyna Katherine Keiko Keith Kenji Kevin Khalid Kiran Kofi Lakshmi Lars
  Laura Layla Leah Leila Leonardo Liam Lily Linda Linh Lorenzo Louise Luca Lucía Luis Łukasz Madeleine Magnus Malik
  Marcus Margaret María Marta Martin Mateo Matilda Matthew Maximilian Maya Mehmet Mei Melissa Michael Miguel Mikhail
  Mina Miriam Mohammed Monica Mónica Nadia Naomi Natalia Nathaniel Neha Ngozi Nicholas Nicole Nikolai Nina Noah Noémie
  Nora Olga Oliver Olivia Omar Oscar Owen Pablo Patricia Patrick Paula Pedro Penelope Peter Philip Piotr Priya Quentin
  Rachel Rafael Rahul Ramón Raquel Ravi Rebecca Renée Ricardo Richard Robert Rohan Rosa Ruth Ryan Sadia Sakura Salma
  Samuel Sandra Sanjay Santiago Sarah Seán Sebastián Sergei Shreya Simone Siobhán Sofía Søren Stefan Stephanie Sunita
  Susan Svetlana Takumi Tamara Tariq Teresa Thandiwe Theodore Thomas Thảo Timothy Tomás Tyler Uma Ursula Valentina
  Vanessa Veronica Victor Vikram Vincent Vivian Walter Wanjiru Wei Wendy William Xavier Ximena Yara Yasmin Yuki Yusuf
  Yvonne Zachary Zainab Zoë Zoltán Zuri`);

export const FAMILY_NAMES = splitList(`
  Abbott Abdullah Acheampong Adams Adeyemi Agarwal Aguilar Ahmadi Alexander Ali Allen Almeida Álvarez Andersson Antonov
  Armstrong Arslan Bailey Baker Banerjee Barnes Bauer Becker Bélanger Bennett Berg Bianchi Blackwood Boateng Bondarenko
  Bouchard Bradley Brennan Brooks Brown Bryant Burke Campbell Cardoso Carter Castillo Çelik Chakraborty Chan Chapman
  Chatterjee Chávez Cho Choi Christensen Clarke Cohen Coleman Collins Conti Cooper Costa Côté Cruz Cunningham D'Angelo
  Dang Das Davies Delgado Demir Desai Diallo Díaz Dimitrov Dixon Donovan Douglas Dubois Duncan Dvořák Edwards Ellis
  Eriksson Esposito Evans Eze Farouk Ferguson Fernández Ferrari Fischer Fitzgerald Fleming Flores Fontaine Foster
  Fournier Fraser Friedman Fujimoto Gallagher García Gardner Gibson Goldberg Gómez Gonçalves González Gordon Graham
  Grant Greene Griffin Gupta Gutiérrez Hakimi Hall Hamilton Hansen Harris Hartmann Hashemi Hayashi Hayes Henderson
  Hernández Hoang Hoffmann Holmes Horváth Hossain Howard Huang Hughes Hussein Ibáñez Ibrahim Inoue Ito Ivanov Iyer
  Jackson Jansen Jenkins Jensen Jiménez Johansson Johnson Jones Jørgensen Joshi Jovanović Kamau Kang Kaplan Kapoor
  Karimi Kato Kaya Keller Kelly Kennedy Khan Khumalo Klein Kobayashi Koch Korhonen Kovács Kowalski Krishnan Kumar
  Kuznetsov Lambert Larsen Laurent Lee Lefèvre Levy Lewis Lima Lin Lindgren Liu Lloyd-Evans López MacDonald Mahmoud
  Malik Marino Marshall Martínez Matsumoto Mbeki McCarthy McKenzie Medina Mehta Mendoza Meyer Miller Mitchell Mohamud
  Molina Moore Morales Moreau Morgan Morris Mukherjee Müller Muñoz Murphy Mwangi Nair Nakamura Nasser Navarro Ndlovu
  Nelson Nguyễn Nielsen Nikolaidis Nilsson Novák Nowak Núñez Nwosu O'Brien O'Connor O'Sullivan Okonkwo Oliveira Olsen
  Ortiz Osei Owusu Öztürk Palmer Papadopoulos Park Parker Patel Pereira Pérez Perry Petersen Petrov Phạm Phillips
  Popescu Porter Powell Price Qureshi Rahman Ramírez Rao Reddy Reed Reyes Reynolds Ricci Richardson Rivera Roberts
  Robinson Rodríguez Romano Rosenberg Roy Ruiz Russell Şahin Saito Salazar Saleh Sánchez Santos Sato Schäfer Schmidt
  Schneider Schröder Scott Shah Shapiro Sharma Shevchenko Silva Simmons Singh Smirnov Smith Sokolov Sousa Stewart Suárez
  Sullivan Sundaram Suzuki Svensson Szabó Takahashi Tan Taylor Tesfaye Thompson Torres Traoré Trần Tremblay Turner
  Underwood Valdez Vargas Vásquez Venkataraman Verma Virtanen Visser Wagner Walker Wallace Walsh Wang Ward Watanabe
  Watson Weber Whitaker Williams Wilson Wiśniewski Wójcik Wong Wood Wu Xu Yamamoto Yang Yılmaz Young Zhang Zhao
  Zieliński Zimmermann`);

/** Domains reserved for documentation, which deliver no mail. */
export const DOMAINS = splitList("example.com example.org example.net mail.example.com corp.example.org");

export const MONTHS = splitList(
  "January February March April May June July August September October November December",
);

export const TOPONYM_STEMS = splitList(`
  Alder Amber Aspen Birch Bram Briar Cedar Clover Copper Cress Elder Fallow Fern Finch Gorse Harrow Hazel Heron Holly
  Juniper Kestrel Lark Linden Marl Mossy Otter Pember Quarry Rowan Sedge Sorrel Tansy Teasel Thistle Wren Yarrow`);
export const TOPONYM_SUFFIXES = splitList(
  "bourne combe croft fell garth holm hythe mere moor stead thorpe vale wick wold",
);
export const TOWN_PREFIXES = splitList("North South East West Port New Upper Lake");
export const STREET_KINDS = splitList("Street St Avenue Ave Road Rd Lane Drive Way Court Terrace Blvd");
export const UNIT_KINDS = [", Apt ", ", Unit ", " #"];

export const ID_PREFIXES = splitList("EMP- EMP E- PN HR- ID- STF- WK");

export const RELATIONSHIPS = splitList(
  `Spouse, Partner, Domestic partner, Mother, Father, Sister, Brother, Daughter, Son, Aunt, Uncle, Cousin, Grandmother,
  Grandfather, Stepmother, Stepfather, Sister-in-law, Brother-in-law, Family friend, Friend, Neighbor, Roommate,
  Legal guardian`,
  COMMA_PATTERN,
);

export const SENIORITIES = splitList("Senior Junior Lead Associate Principal Staff");

export const JOB_TITLES = splitList(
  `Accountant, Account Executive, Auditor, Benefits Specialist, Business Analyst, Buyer, Chemist, Civil Engineer,
  Claims Adjuster, Compliance Officer, Copywriter, Data Analyst, Data Scientist, Dispatcher, Editor, Electrician,
  Event Planner, Field Technician, Financial Analyst, Graphic Designer, Lab Technician, Legal Counsel, Librarian,
  Logistics Coordinator, Machinist, Mechanical Engineer, Network Engineer, Nurse, Office Administrator, Paralegal,
  Payroll Clerk, Pharmacist, Product Designer, Project Coordinator, Quality Inspector, Receptionist, Recruiter,
  Research Scientist, Sales Representative, Security Analyst, Software Engineer, Support Specialist, Surveyor,
  Technical Writer, Translator, Underwriter`,
  COMMA_PATTERN,
);

export const DEPARTMENTS = splitList(
  `Accounting, Accounts Payable, Business Development, Clinical Services, Communications, Compliance, Customer Support,
  Design, Distribution, Engineering, Facilities, Field Operations, Finance, Health & Safety, Human Resources,
  Information Technology, Internal Audit, Legal, Logistics, Maintenance, Manufacturing, Marketing, Operations, Payroll,
  Procurement, Public Affairs, Quality Assurance, Research & Development, Sales, Security, Supply Chain, Training,
  Treasury`,
  COMMA_PATTERN,
);
