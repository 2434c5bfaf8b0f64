import './release';
import '../../agents/dsh-runtime.test';
