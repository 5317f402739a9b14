import { serve } from '@decant/sql/sqlite-worker';

serve();
