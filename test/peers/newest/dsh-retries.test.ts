import './release';
import '../../agents/dsh-retries.test';
