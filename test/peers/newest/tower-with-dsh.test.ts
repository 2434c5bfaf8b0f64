import './release';
import '../../agents/tower-with-dsh.test';
