import './release';
import '../../scout/real-dsh.test';
