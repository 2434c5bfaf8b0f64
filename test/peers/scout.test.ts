import './newest-dsh';
import '../scout/real-dsh.test';
