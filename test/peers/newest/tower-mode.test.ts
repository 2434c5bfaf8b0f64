import './release';
import '../tower-mode.test';
